#pragma once

#include <map>
#include <string>

#include <gtest/gtest.h>

#include "support/job.hpp"

namespace perfint::testing {

using Counts = std::map<std::string, long>;

/// A test that runs once for each MPI library.
class Mpi : public ::testing::TestWithParam<std::string> {
 protected:
  std::string path_of(const std::string& name, const std::string& suffix = "") const {
    return program("mpi/" + name + "." + GetParam() + suffix);
  }
  Words command(int ranks, const std::string& name, const Words& arguments = {}) const {
    return mpirun(GetParam(), ranks) + Words{path_of(name)} + arguments;
  }

  /// The `mpi` report of a run that must succeed.
  Json profile(int ranks, const std::string& name, const Words& arguments = {}, const Variables& variables = {}) {
    outcome = job.profile(command(ranks, name, arguments), variables);
    EXPECT_EQ(outcome.status, 0) << outcome;
    return job.report({"mpi"});
  }

  /// One column of `mpi_routines`, less its zeros.
  static Counts column(const Json& report, const std::string& key) {
    Counts counts;
    for (const Json& row : report.at("mpi_routines")) {
      if (row.at(key) != 0) counts[row.at("routine")] = row.at(key).is_null() ? -1 : row.at(key).get<long>();
    }
    return counts;
  }

  static bool has_note(const Json& report, const std::string& words) {
    return report.at("notes").dump().find(words) != std::string::npos;
  }

  Job job;
  Outcome outcome;
};

}  // namespace perfint::testing
