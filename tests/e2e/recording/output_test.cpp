#include "e2e/recording/recording.hpp"

namespace perfint::testing {
namespace {

using ::testing::HasSubstr;

const Words exits_with_7 = sampling_case({"processes", "status"});

TEST(Output, TheClosingLineIsACommandThatShowsTheReport) {
  const Job job;
  const Outcome outcome = job.profile(exits_with_7, {{"PERFINT_OUTPUT", "it's my/new folder"}});
  EXPECT_EQ(outcome.out, "");
  ASSERT_EQ(lines_in(outcome.err), 1) << outcome;
  const Outcome report = job.run({"sh", "-c", outcome.err.substr(outcome.err.find("run: ") + 5)});
  EXPECT_EQ(report.status, 0) << report;
  EXPECT_THAT(report.out, HasSubstr("processes"));
}

TEST(Output, EachRunHasItsOwnFolder) {
  const Job job;
  job.profile({"sh", "-c", "\"$0\" status; \"$0\" status", exits_with_7[0]});
  const auto files = job.recorded_files();
  ASSERT_EQ(files.size(), 2);
  EXPECT_NE(files[0].parent_path(), files[1].parent_path());
}

TEST(Output, ARelativePathIsFixedAtTheStart) {
  const Job job;
  job.write("elsewhere/file", "");
  job.profile(Words{"env", "-C", "elsewhere"} + exits_with_7);
  EXPECT_EQ(job.recorded_files().size(), 1);
}

/// The fault, then what the warning says.
class FaultyFolder : public ::testing::TestWithParam<Words> {};

TEST_P(FaultyFolder, CostsOneWarningAndNotTheJob) {
  const Outcome outcome =
      Job().profile(exits_with_7, {{"FAULT", GetParam()[0]}, {"LD_PRELOAD", program("sampling/faulty_system.so")}});
  EXPECT_EQ(outcome.status, 7);
  EXPECT_EQ(lines_in(outcome.err), 1) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr(GetParam()[1]));
}

INSTANTIATE_TEST_SUITE_P(Faults, FaultyFolder,
                         ::testing::Values(Words{"full", "No space"}, Words{"read_only", "Read-only"},
                                           Words{"frozen", "gave up"}),
                         name_of_case);

TEST(Output, AFolderThatCannotBeMadeCostsAllRanksOneWarning) {
  for (const std::string& mpi : mpi_libraries) {
    const Outcome outcome =
        Job().profile(mpirun(mpi, 3) + sampling_case({"no_children"}), {{"PERFINT_OUTPUT", "/proc/none/out"}});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(lines_in(outcome.err), 1) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr("/proc/none/out"));
  }
}

TEST(Settings, AWrongValueOrNameDrawsOneWarningForTheJob) {
  const Job job;
  const Outcome outcome = job.profile(mpirun("mpich", 2) + sampling_case({"no_children"}),
                                      {{"PERFINT_RATE", "fast"}, {"PERFINT_OUPUT", "x"}, {"PERFINT_QUIET", "1"}});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err,
            "perfint: PERFINT_OUPUT is not a setting, and is ignored; did you mean PERFINT_OUTPUT?\n"
            "perfint: PERFINT_RATE=fast is not a whole number from 0 to 10000; using 100\n");
  const Json report = job.report({});
  EXPECT_EQ(report.at("run").at("rate_hz"), 100);
  EXPECT_THAT(report, HasNote("PERFINT_RATE=fast"));
}

TEST(Settings, FromAScriptWithWindowsLineEndsMeanTheSame) {
  const Job job;
  const Outcome outcome = job.profile(exits_with_7, {{"PERFINT_RATE", "50\r"},
                                                     {"PERFINT_LABEL", "gcc -O2\r"},
                                                     {"PERFINT_TIMELINE", "Calls\r"},
                                                     {"PERFINT_QUIET", "1\r"}});
  EXPECT_EQ(outcome.err, "");
  const Json run = job.report({}).at("run");
  EXPECT_EQ(run.at("rate_hz"), 50);
  EXPECT_EQ(run.at("label"), "gcc -O2");
}

}  // namespace
}  // namespace perfint::testing
