#include "collect/closing_line.hpp"

#include "collect/environment.hpp"
#include "collect/installation.hpp"
#include "collect/launch.hpp"
#include "collect/notes.hpp"
#include "collect/settings.hpp"
#include "collect/words.hpp"

namespace perfint::collect {
namespace {

bool is_on_search_path(std::string_view folder) {
  const char* search_path = variable("PATH");
  for (std::string_view folders = search_path ? search_path : ""; !folders.empty();) {
    if (take_word(folders, ":") == folder) return true;
  }
  return false;
}

}  // namespace

void say_closing_line(std::optional<Saved> saved) {
  if (!speaks_for_job()) return;
  if (!saved) {
    return say(Message("gave up waiting for %s, which does not answer. The profile may be incomplete.",
                       settings().output.c_str()));
  }
  if (settings().quiet || saved == Saved::nothing) return;
  const Path analyzer = installed_path("bin/perf-analyze");
  Path command;
  append_shell_word(command, is_on_search_path(folder_of(analyzer)) ? file_name_of(analyzer) : analyzer);
  append_shell_word(command, run_folder());
  say(Message("for the report, run: %s", command.c_str()));
}

}  // namespace perfint::collect
