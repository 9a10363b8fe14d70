#include <gmock/gmock.h>

#include <csignal>
#include <thread>

#include "programs/pages.h"
#include "support/job.hpp"

namespace perfint::testing {
namespace {

class PerfintRun : public ::testing::Test {
 protected:
  static Words perfint(const Words& words) { return Words{built("bin/perfint")} + words; }

  void expect_refusal(const Words& words, const std::string& message) const {
    const Outcome outcome = job_.run(perfint(words));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, ::testing::HasSubstr(message));
  }

  Job job_;
};

TEST_F(PerfintRun, OptionsBecomeVariablesAndAPreloadIsKept) {
  const Outcome outcome = job_.run(
      perfint({"run", "--rate", "7", "-o", "out", "--label=a b", "--quiet", "sh", "-c",
               "echo $PERFINT_RATE $PERFINT_OUTPUT $PERFINT_LABEL $LD_PRELOAD \"$@\"", "sh", "--rate", "", "--", "-h"}),
      {{"LD_PRELOAD", "libm.so.6"}});
  EXPECT_EQ(outcome.out, "7 out a b libm.so.6:" + std::filesystem::canonical(built("lib/libperfint.so")).string() +
                             " --rate  -- -h\n");
}

TEST_F(PerfintRun, TheEndingPassesThrough) {
  for (const Words& run : {Words{"run", "--"}, Words{"run", "--summary", "--"}}) {
    EXPECT_EQ(job_.run(perfint(run + Words{"sh", "-c", "exit 3"})).status, 3);
    EXPECT_EQ(job_.run(perfint(run + Words{"sh", "-c", "kill -USR1 $$"})).status, 128 + SIGUSR1);
    EXPECT_EQ(job_.run(perfint(run + Words{"./missing"})).status, 127);
  }
}

TEST_F(PerfintRun, ASignalReachesTheCommand) {
  Running running = job_.start(
      perfint({"run", "--summary", "--", "sh", "-c", "trap 'exit 5' TERM; : >ready; while :; do sleep 0.1; done"}));
  while (!std::filesystem::exists(job_.folder() / "ready")) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  kill(running.pid(), SIGTERM);
  EXPECT_EQ(running.wait().status, 5);
}

TEST_F(PerfintRun, TheSummaryComesOnceInFrontOfALauncherOrBehindIt) {
  const Words run = perfint({"run", "--summary", "--"});
  const Words faults{program("counters/faults"), "nested"};
  for (const Words& command : {run + mpirun("mpich", 2) + faults, mpirun("mpich", 2) + run + faults}) {
    const Job job;
    const Outcome outcome = job.run(command);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.out, "");
    EXPECT_NE(outcome.err.find("Top regions"), std::string::npos) << outcome;
    EXPECT_EQ(outcome.err.find("Top regions"), outcome.err.rfind("Top regions"));
    EXPECT_EQ(row_with(job.report({"regions"})["regions"], "region", "empty")["calls"], 2);
  }
}

TEST_F(PerfintRun, AStaticProgramDrawsAWarningAndStillRuns) {
  const Outcome outcome = job_.run(perfint({"run", "env", "A=1", program("counters/static"), "nested"}));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, ::testing::HasSubstr("is linked statically"));
}

TEST_F(PerfintRun, MistakesAreNamed) {
  expect_refusal({"rnu"}, "'run'");
  expect_refusal({"run", "--sumary", "--", "true"}, "'--summary'");
  expect_refusal({"run", "--rate", "fast", "true"}, "whole number");
  expect_refusal({"run", "--each-group", "true"}, "--counters");
  expect_refusal({"run"}, "no command");
  expect_refusal({"groups", "BRANCJ"}, "did you mean BRANCH?");
  EXPECT_THAT(job_.run(perfint({"run", "--help"})).out, ::testing::HasSubstr("Examples:"));
  EXPECT_THAT(job_.run(perfint({"--version"})).out, ::testing::StartsWith("perfint 0."));
}

TEST_F(PerfintRun, GroupsTellsWhatCanBeCountedAndWhyNot) {
  if (can_count_page_faults() == 0) GTEST_SKIP() << "perf_event_open is refused here";
  const Outcome outcome = job_.run(perfint({"groups", "--format", "json"}));
  const Json listing = Json::parse(outcome.out);
  EXPECT_EQ(row_with(listing["events"], "event", "page-faults")["countable"], true);
  EXPECT_NE(row_with(listing["groups"], "group", "OS")["countable"], "no");
  for (const Json& group : listing["groups"]) EXPECT_EQ(group["countable"] == "yes", group["reason"].is_null());
}

}  // namespace
}  // namespace perfint::testing
