#include <getopt.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <vector>

#include <fmt/core.h>

#include "common/output_folder.hpp"
#include "common/user_error.hpp"
#include "common/version.hpp"
#include "pack.hpp"
#include "trace/journal_format.hpp"

namespace perfint::pack {
namespace {

constexpr const char* usage = R"(Turns the journals of running or killed processes into HDF5 traces, beside them.
Usage: perfint-pack [OPTIONS] [PATH...]

  PATH         a journal, a run's folder or a folder of runs; default: $PERFINT_OUTPUT or perfint-out
  --at-exit    print only errors; the preload runs this as a process ends
  -h, --help   print this help
  --version    print the version

A journal is removed once its trace is whole and its process has ended.
Exit status: 0 if every trace was written, otherwise 2.
)";

constexpr int failed = 2;

void add_journals(const std::filesystem::path& folder, int levels, std::vector<std::filesystem::path>& journals) {
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.is_directory()) {
      if (levels > 1) add_journals(entry, levels - 1, journals);
    } else if (entry.path().extension() == trace::journal::extension) {
      journals.push_back(entry);
    }
  }
}

const char* remark_on(JournalFate fate) {
  switch (fate) {
    case JournalFate::still_running:
      return " (journal kept: its process may still be running)";
    case JournalFate::damaged:
      return " (journal kept: it is damaged, and the trace ends where the damage begins)";
    case JournalFate::not_removable:
      return " (the journal could not be removed)";
    case JournalFate::removed:
      break;
  }
  return "";
}

/// One bad file does not keep the others from being packed.
template <class Step>
bool succeeds(Step step) {
  try {
    step();
    return true;
  } catch (const UserError& error) {
    fmt::print(stderr, "perfint-pack: {}\n", error.what());
    if (!error.hint().empty()) fmt::print(stderr, "  hint: {}\n", error.hint());
  } catch (const std::filesystem::filesystem_error& error) {
    fmt::print(stderr, "perfint-pack: {}: {}\n", error.path1().string(), error.code().message());
  }
  return false;
}

bool pack_path(const std::filesystem::path& path, bool quiet) {
  std::vector<std::filesystem::path> journals;
  bool all_packed = succeeds([&] {
    if (!std::filesystem::is_directory(path)) return journals.push_back(path);
    add_journals(path, 2, journals);
    if (journals.empty() && !quiet) fmt::print("{} holds no journals, so there is nothing to pack\n", path.string());
  });
  std::sort(journals.begin(), journals.end());
  for (const std::filesystem::path& journal : journals) {
    all_packed &= succeeds([&] {
      const Packed packed = pack_journal(journal);
      if (!quiet) fmt::print("{}{}\n", packed.trace.string(), remark_on(packed.journal));
    });
  }
  return all_packed;
}

int run(int count, char** words) {
  constexpr std::array<option, 4> options{{{"at-exit", no_argument, nullptr, 'x'},
                                           {"help", no_argument, nullptr, 'h'},
                                           {"version", no_argument, nullptr, 'v'}}};
  bool quiet = false;
  for (int letter = 0; (letter = getopt_long(count, words, "h", options.data(), nullptr)) != -1;) {
    switch (letter) {
      case 'x':
        quiet = true;
        break;
      case 'h':
        fmt::print("{}", usage);
        return 0;
      case 'v':
        fmt::print("perfint-pack {}\n", version);
        return 0;
      default:
        fmt::print(stderr, "  hint: perfint-pack --help lists the options\n");
        return failed;
    }
  }
  std::vector<std::filesystem::path> paths(words + optind, words + count);
  if (paths.empty()) paths.push_back(output_folder());
  bool all_packed = true;
  for (const std::filesystem::path& path : paths) all_packed &= pack_path(path, quiet);
  return all_packed ? 0 : failed;
}

}  // namespace
}  // namespace perfint::pack

int main(int count, char** words) {
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size is then an error like a full disk, and no partial file stays
  try {
    return perfint::pack::run(count, words);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "perfint-pack: %s\n", error.what());
    return perfint::pack::failed;
  }
}
