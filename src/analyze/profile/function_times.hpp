#pragma once

#include <vector>

#include "analyze/profile/call_paths.hpp"

namespace perfint::analyze {

/// Each function over all its call paths, by falling self time, with recursion counted once.
std::vector<FunctionTime> function_times(const Profile& profile, Naming naming = {});

}  // namespace perfint::analyze
