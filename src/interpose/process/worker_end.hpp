#pragma once

#include <csignal>

/// A pool ends its idle workers with SIGTERM, as Python's `with Pool()` does, and their counts since the last record
/// would be lost. So while a forked child leaves SIGTERM at its default, perfint saves the profile before it dies.
namespace perfint::interpose {

/// Call whenever the action may have become the default. It does nothing outside a forked child.
void catch_end_of_worker();

/// What the program would have seen in place of this handler.
sighandler_t as_the_program_left_it(sighandler_t handler);

}  // namespace perfint::interpose
