#pragma once

namespace perfint::interpose {

/// Starts perfint in this process. Whichever hook is reached first calls it, and later calls do nothing.
void start_once();

/// A sanitizer's interceptors expect only its own threads and stacks, and would report perfint's lock-free tables as
/// races. If one is present, this binds perfint's calls straight to the C library.
void bypass_sanitizer();

}  // namespace perfint::interpose
