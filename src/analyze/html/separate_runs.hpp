#pragma once

#include <vector>

#include "analyze/profile/profile.hpp"

namespace perfint::analyze {

/// The runs among the files of a command line, in the order in which they were given.
std::vector<RunFiles> separate_runs(const RunFiles& all);

}  // namespace perfint::analyze
