#include <gmock/gmock.h>

#include "samples.hpp"

namespace perfint::trace::samples {
namespace {

using testing::Json;
using testing::Outcome;
using testing::Words;
using testing::operator+;
using ::testing::HasSubstr;

/// Five ranks that have sampled every byte of a library's code, as journals.
class Merge : public ::testing::Test {
 protected:
  Merge() {
    std::filesystem::create_directory(job.folder() / "run");
    std::filesystem::copy(testing::program("symbols/gcc.so"), library);
    for (int rank = 0; rank < 5; ++rank) {
      Trace trace = trace_of_library(library, rank, 5);
      const std::uint64_t weight_ns = 10'000'000 * (rank + 1);
      for (std::uint32_t row = 0; row < trace.rows<Location>().size(); ++row) {
        trace.rows<Node>().push_back({no_row, NodeKind::frame, row, Text::empty});
        trace.rows<Sample>().push_back({.node = row, .samples = 1, .weight_ns = weight_ns});
      }
      Process& process = trace.rows<Process>()[0];
      process.wall_ns = process.mpi_end_ns = weight_ns * trace.rows<Sample>().size();
      trace.rows<Thread>()[0].wall_ns = trace.rows<Thread>()[0].cpu_ns = process.wall_ns;
      write_journal(trace, job.folder() / ("run/" + std::to_string(rank) + ".journal"));
    }
  }

  std::vector<std::string> processes_in(const std::string& name) const {
    std::vector<std::string> processes;
    read_traces(
        std::array{job.folder() / name}, [&](const auto&, Trace&& trace) { processes.push_back(contents(trace)); },
        [](const auto&, const UserError& error) { ADD_FAILURE() << error.what(); });
    return processes;
  }

  Job job;
  std::filesystem::path library = job.folder() / "library.so";
};

TEST_F(Merge, EveryReportIsTheSameWithNoBinaryAtHand) {
  std::map<std::string, Json> before;
  for (const analyze::Report& report : analyze::Registered<analyze::Report>::all()) {
    const Outcome outcome = job.analyze({report.name, "run", "--format", "json"});
    if (report.on_run != nullptr && outcome.status == 0) before[report.name] = Json::parse(outcome.out);
  }
  EXPECT_THAT(before.at("functions").dump(), HasSubstr("grow_twice"));
  EXPECT_EQ(job.report({"merge", "run", "-o", "all.h5"})["processes"], 5);
  std::filesystem::remove(library);
  for (auto& [report, expected] : before) {
    Json merged = Json::parse(job.analyze({report, "all.h5", "--format", "json"}).out);
    merged["run"].erase("path");
    expected["run"].erase("path");
    EXPECT_EQ(Json::diff(expected, merged), Json::array()) << report;
  }
}

TEST_F(Merge, PartsFromEachLauncherMergeToTheSameResult) {
  job.analyze({"merge", "run", "-o", "whole.h5"});
  const Words merge{testing::built("bin/perf-analyze"), "merge", "run", "-o"};
  for (const std::string& mpi : testing::mpi_libraries) {
    const Outcome outcome = job.run(testing::mpirun(mpi, 2) + merge + Words{mpi + ".h5"});
    EXPECT_EQ(outcome.status, 0) << outcome;
    job.analyze({"merge", "-o", mpi + ".h5", mpi + ".part-1-of-2.h5", mpi + ".part-2-of-2.h5"});
    EXPECT_TRUE(processes_in(mpi + ".h5") == processes_in("whole.h5")) << mpi;
  }
  // More tasks than traces, which write into the folder that they divide.
  Words join{"merge", "-o", "srun.h5"};
  for (int task = 0; task < 6; ++task) {
    job.run(merge + Words{"run/srun.h5"}, {{"SLURM_PROCID", std::to_string(task)}, {"SLURM_STEP_NUM_TASKS", "6"}});
    join.push_back("run/srun.part-" + std::to_string(task + 1) + "-of-6.h5");
  }
  EXPECT_EQ(job.report(join)["processes"], 5);
  EXPECT_TRUE(processes_in("srun.h5") == processes_in("whole.h5"));
}

TEST_F(Merge, ABatchScriptIsNoLauncher) {
  job.run({testing::built("bin/perf-analyze"), "merge", "run", "-o", "all.h5"},
          {{"SLURM_PROCID", "0"}, {"SLURM_NTASKS", "4"}});
  EXPECT_EQ(processes_in("all.h5").size(), 5U);
}

TEST_F(Merge, TakesEachChosenProcessOnceAndNamesWhatItLeavesOut) {
  job.write("run/3.journal", "nonsense");
  const Json some = job.report({"merge", "run", "--rank", "1-3", "-o", "some.h5"});
  EXPECT_EQ(some["processes"], 2);
  EXPECT_THAT(some["notes"].dump(), HasSubstr("3.journal is not a perfint trace"));
  EXPECT_EQ(job.report({"merge", "some.h5", "run", "-o", "some.h5"})["processes"], 4);
}

TEST_F(Merge, ARefusalLeavesTheEarlierFileAsItWas) {
  Trace other = small_trace();
  other.rows<Process>()[0].run = other.add_text("another run");
  write_trace(other, job.folder() / "other.h5");
  job.write("all.h5", "earlier");
  const std::pair<Words, const char*> refusals[] = {
      {{"run", "other.h5", "-o", "all.h5"}, "different runs"},
      {{"all.h5", "-o", "all.h5"}, "not a perfint trace"},
      {{"run", "-o", "all.h5", "--rank", "9"}, "no trace"},
      {{"run", "-o", "all.h5", "--part", "3/2"}, "--part cannot be"},
      {{"run", "-o", "absent/all.h5"}, "cannot write absent/all.h5"},
      {{"run", "-o", "run"}, "ordinary file"},
      {{"run"}, "needs a file"},
  };
  for (const auto& [arguments, message] : refusals) {
    const Outcome outcome = job.analyze(Words{"merge"} + arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_EQ(read_file(job.folder() / "all.h5"), "earlier");
}

}  // namespace
}  // namespace perfint::trace::samples
