#include "analyze/html/separate_runs.hpp"

#include <algorithm>
#include <map>

#include "trace/read.hpp"

namespace perfint::analyze {
namespace {

/// For each file, the id of its run; empty if it cannot be read. One rank speaks for all the ranks in its folder.
std::vector<std::string> run_ids_of(const std::vector<std::filesystem::path>& files) {
  using FilePath = std::filesystem::path;
  const auto group_of = [](const FilePath& file) {
    return file.filename().string().starts_with("rank-") ? file.parent_path() : file;
  };
  std::map<FilePath, std::string> ids;
  std::vector<FilePath> speakers;
  for (const FilePath& file : files) {
    if (ids.try_emplace(group_of(file)).second) speakers.push_back(file);
  }
  const auto on_trace = [&](const FilePath& file, trace::Trace&& trace) {
    ids[group_of(file)] = trace.text(trace.process().run);
  };
  const auto on_failure = [](const FilePath& /*file*/, const UserError& /*error*/) {};  // loading the run will say it
  if (speakers.size() > 1) {
    trace::read_traces(speakers, on_trace, on_failure,
                       {.wanted = [](const trace::Trace&) { return false; }, .on_skipped = on_trace});
  }
  // A damaged file belongs with its neighbours.
  std::map<FilePath, std::string> by_folder;
  for (const FilePath& file : speakers) {
    if (!ids[group_of(file)].empty()) by_folder.try_emplace(file.parent_path(), ids[group_of(file)]);
  }
  std::vector<std::string> of_files;
  of_files.reserve(files.size());
  for (const FilePath& file : files) {
    const std::string& id = ids[group_of(file)];
    of_files.push_back(id.empty() ? by_folder.try_emplace(file.parent_path(), file.parent_path()).first->second : id);
  }
  return of_files;
}

}  // namespace

std::vector<RunFiles> separate_runs(const RunFiles& all) {
  const std::vector<std::string> ids = run_ids_of(all.files);
  std::vector<RunFiles> runs;
  std::map<std::string_view, std::size_t> places;
  for (std::size_t file = 0; file < ids.size(); ++file) {
    const auto [place, is_new] = places.try_emplace(ids[file], runs.size());
    if (is_new) runs.emplace_back();
    runs[place->second].files.push_back(all.files[file]);
  }
  if (runs.size() < 2) return {all};

  std::map<std::filesystem::path, std::size_t> runs_in_folder;
  for (const RunFiles& run : runs) ++runs_in_folder[run.files.front().parent_path()];
  for (RunFiles& run : runs) {
    const std::filesystem::path folder = run.files.front().parent_path();
    run.name = runs_in_folder[folder] == 1 && !folder.empty() ? folder : run.files.front();
    for (const std::string& note : all.notes) {
      if (note.starts_with(run.name + " ")) run.notes.push_back(note);
    }
  }
  // Journals come last among the files, even if theirs was the first run to be named.
  std::stable_partition(runs.begin(), runs.end(), [&](const RunFiles& run) {
    return all.name.starts_with(run.name + " and ") || all.name.starts_with(run.name + "/ and ");
  });
  return runs;
}

}  // namespace perfint::analyze
