#include "analyze/profile/run_files.hpp"

#include <algorithm>
#include <cstdlib>

#include <fmt/core.h>

#include "analyze/render/cell.hpp"
#include "common/variables.hpp"
#include "trace/journal_format.hpp"
#include "trace/read.hpp"
#include "trace/write.hpp"

namespace perfint::analyze {
namespace {

using std::filesystem::directory_entry;
using std::filesystem::directory_iterator;
using Path = std::filesystem::path;

bool is_trace_entry(const directory_entry& entry) {
  const Path extension = entry.path().extension();
  return (extension == trace::trace_extension || extension == trace::journal::extension) &&
         !entry.path().filename().string().starts_with('.');
}

/// Ranks come first and in their order, and a journal after any trace that may have been made from it.
RunFiles run_in_folder(const Path& folder) {
  std::vector<std::tuple<bool, bool, std::size_t, std::string>> order;
  for (const directory_entry& entry : directory_iterator(folder)) {
    if (!is_trace_entry(entry)) continue;
    std::string name = entry.path().filename();
    order.emplace_back(name.ends_with(trace::journal::extension), !name.starts_with("rank-"), name.size(), name);
  }
  std::sort(order.begin(), order.end());
  RunFiles run{folder};
  for (const auto& file : order) run.files.push_back(folder / std::get<std::string>(file));
  return run;
}

/// Oldest first, by what a trace of each says: copying a folder changes its dates.
std::vector<Path> run_folders_in(const Path& folder) {
  std::vector<Path> first_files;
  for (const directory_entry& entry : directory_iterator(folder)) {
    std::error_code not_a_folder;
    const directory_iterator files(entry.path(), not_a_folder);
    const auto found = std::find_if(begin(files), end(files), is_trace_entry);
    if (found != end(files)) first_files.push_back(found->path());
  }
  std::map<Path, std::uint64_t> starts;
  const auto on_trace = [&](const Path& path, trace::Trace&& trace) {
    starts[path.parent_path()] = trace.process().start_unix_ns;
  };
  const auto on_failure = [&](const Path& path, const UserError& /*error*/) {
    const auto changed = std::chrono::file_clock::to_sys(std::filesystem::last_write_time(path.parent_path()));
    starts[path.parent_path()] = std::chrono::nanoseconds(changed.time_since_epoch()).count();
  };
  trace::read_traces(first_files, on_trace, on_failure,
                     {.wanted = [](const trace::Trace&) { return false; }, .on_skipped = on_trace});
  std::vector<Path> folders;
  folders.reserve(starts.size());
  for (const auto& [path, start] : starts) folders.push_back(path);
  std::stable_sort(folders.begin(), folders.end(), [&](const Path& a, const Path& b) { return starts[a] < starts[b]; });
  return folders;
}

/// The newest `most` runs, or all for 0.
std::vector<RunFiles> runs_at(const Path& path, std::size_t most) {
  if (!std::filesystem::exists(path)) {
    throw UserError(fmt::format("{} does not exist", path.string()),
                    "give a trace or a run's folder, or record a run: LD_PRELOAD=libperfint.so ./app");
  }
  if (!std::filesystem::is_directory(path)) return {{path, {path}}};
  RunFiles own = run_in_folder(path);
  if (!own.files.empty() && own.files.front().filename().string().starts_with("rank-")) return {std::move(own)};
  const std::vector<Path> folders = run_folders_in(path);
  if (folders.empty() && own.files.empty()) {
    throw UserError(fmt::format("{} holds no trace", path.string()),
                    "give a run's folder or a folder of runs, such as perfint-out; traces end in .h5 or .journal");
  }
  if (folders.empty()) return {std::move(own)};
  const std::size_t taken = most == 0 ? folders.size() : std::min(most, folders.size());
  std::vector<RunFiles> runs;
  for (auto folder = folders.end() - taken; folder != folders.end(); ++folder) runs.push_back(run_in_folder(*folder));
  if (taken < folders.size()) {
    runs.back().notes.push_back(
        fmt::format("{} is the newest of {} in {}", runs.back().name, counted(folders.size(), "run"), path.string()));
  }
  return runs;
}

std::vector<std::string> paths_or_default(const std::vector<std::string>& paths) {
  if (!paths.empty()) return paths;
  const char* chosen = std::getenv(variables::output.name);
  return {chosen != nullptr && *chosen != '\0' ? chosen : variables::output.default_value};
}

}  // namespace

RunFiles find_run(const std::vector<std::string>& paths) {
  RunFiles all;
  for (const std::string& path : paths_or_default(paths)) {
    RunFiles run = std::move(runs_at(path, 1).front());
    if (all.name.empty()) all.name = run.name;
    std::move(run.files.begin(), run.files.end(), std::back_inserter(all.files));
    std::move(run.notes.begin(), run.notes.end(), std::back_inserter(all.notes));
  }
  if (paths.size() > 1) all.name += fmt::format(" and {} more", paths.size() - 1);
  std::stable_partition(all.files.begin(), all.files.end(),
                        [](const Path& file) { return file.extension() != trace::journal::extension; });
  return all;
}

std::vector<RunFiles> find_runs(const std::vector<std::string>& paths, std::size_t wanted) {
  std::vector<RunFiles> runs;
  for (const std::string& path : paths_or_default(paths)) {
    for (RunFiles& run : runs_at(path, wanted != 0 && paths.size() > 1 ? 1 : wanted)) runs.push_back(std::move(run));
  }
  if (wanted != 0 && runs.size() != wanted) {
    throw UserError(fmt::format("this report takes {}, but was given {}", counted(wanted, "run"), runs.size()),
                    "give a folder or a trace for each run, or one folder of runs");
  }
  return runs;
}

}  // namespace perfint::analyze
