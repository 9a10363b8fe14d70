#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "support/job.hpp"

namespace perfint::testing {

/// Words that put the preload under the rest of a command.
inline Words preloaded() { return {"env", "LD_PRELOAD=" + built("lib/libperfint.so")}; }

inline std::set<std::string> runs_of(const Job& job) {
  std::set<std::string> runs;
  for (const std::filesystem::path& file : job.recorded_files()) runs.insert(file.parent_path());
  return runs;
}

/// Launchers have warnings of their own, now and then.
inline Words lines_about_perfint(const Outcome& outcome) {
  Words lines;
  std::istringstream text(outcome.err);
  for (std::string line; std::getline(text, line);) {
    if (line.find("perfint") != std::string::npos) lines.push_back(line);
  }
  return lines;
}

/// Each run must be named by one line on stderr, and hold so many ranks of rank_sum.
inline void expect_runs(const Job& job, const Outcome& outcome, const std::multiset<int>& ranks_of_runs) {
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(outcome.out, "");
  EXPECT_EQ(lines_about_perfint(outcome).size(), ranks_of_runs.size()) << outcome;
  std::multiset<int> found;
  for (const std::string& run : runs_of(job)) {
    EXPECT_THAT(outcome.err, ::testing::HasSubstr("perf-analyze " + run + "\n"));
    const Json report = job.report({"mpi", run});
    const int ranks = report.at("run").at("ranks_found");
    EXPECT_EQ(report.at("run").at("ranks"), ranks);
    EXPECT_EQ(row_with(report.at("mpi_routines"), "routine", "MPI_Allreduce").at("calls"), 10 * ranks);
    found.insert(ranks);
  }
  EXPECT_EQ(found, ranks_of_runs);
}

inline Words file_names_of(const Job& job) {
  Words names;
  for (const std::filesystem::path& file : job.recorded_files()) names.push_back(file.filename());
  return names;
}

/// A command as a line of a shell script. No word may hold a quote.
inline std::string script_line(const Words& command) {
  std::string line;
  for (const std::string& word : command) line.append("'").append(word).append("' ");
  return line;
}

}  // namespace perfint::testing
