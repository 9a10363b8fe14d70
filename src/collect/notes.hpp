#pragma once

#include <string_view>

#include "collect/message.hpp"

/// What the preload has to say. Each function takes the lock itself, and keeps errno.
namespace perfint::collect {

/// Puts a sentence among the notes of every report. Saying it again has no effect.
void note(std::string_view sentence);

/// A note that is also printed on stderr, once for the job: by rank 0, or by the first process of a serial run.
void warn(std::string_view sentence);

void set_fact(std::string_view name, std::string_view value);

/// Prints "perfint: " and the line on the program's stderr, unless the program has closed that.
void say(std::string_view line);

/// Remembers which file stderr is, so that `say` never writes to another that took its number.
void remember_stderr();

/// Prints what could not be printed when it was said.
void say_what_is_pending();

}  // namespace perfint::collect
