#pragma once

#include <string>
#include <vector>

#include "analyze/profile/profile.hpp"

/// What the PATHs of a command line stand for. With none, it is the folder that runs are recorded in.
/// Both throw UserError for a path that is missing or holds no trace.
namespace perfint::analyze {

/// All the paths together as one run. Of a folder of runs, the newest is taken.
RunFiles find_run(const std::vector<std::string>& paths);

/// A run for each path, and all the runs of a folder of runs, oldest first. If `wanted` is not 0, there must be that
/// many: the newest of a lone folder, or one for each path.
std::vector<RunFiles> find_runs(const std::vector<std::string>& paths, std::size_t wanted = 0);

}  // namespace perfint::analyze
