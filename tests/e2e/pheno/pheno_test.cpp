#include <cstdlib>

#include <gmock/gmock.h>

#include "support/job.hpp"

namespace perfint::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

class Pheno : public ::testing::Test {
 protected:
  /// likwid-perfctr is a mock.
  Outcome pheno(const Words& arguments, Variables variables = {}) const {
    variables["PATH"] = source("tests/programs/pheno:") + std::getenv("PATH");
    variables["TMPDIR"] = job_.folder();
    return job_.run(Words{built("bin/perfint-pheno")} + arguments, variables);
  }

  Json study(const Words& arguments, const Variables& variables = {}) const {
    const Outcome outcome = pheno(arguments + Words{"--format", "json"}, variables);
    EXPECT_EQ(outcome.status, 0) << outcome;
    return Json::parse(outcome.out);
  }

  /// 80 by 100 points, which is 1,000 cache lines of work a sweep.
  static Words jacobi(const std::string& name, const std::string& sweeps) {
    return {program("pheno/" + name),
            "--flops",
            "4",
            "-L",
            "1:81",
            "-L",
            "1:101",
            "-D",
            "R",
            sweeps,
            "-D",
            "N",
            "82",
            "-D",
            "M",
            "102"};
  }
  static Words imaginary_xeon() { return {"-m", source("tests/programs/pheno/machine.yml"), "--ignore-warnings"}; }

  std::string likwid_log() const { return read_file(job_.folder() / "likwid.log"); }

  Job job_;
};

TEST_F(Pheno, JacobiRunsThroughEachRepetitionMode) {
  // No run lasts an hour, so R ends at its STOP however fast this computer is.
  const Words options{"--marker", "--clock", "2GHz", "--no-phenoecm", "--min-time", "3600", "-R", "sweep:marker", "-R"};
  for (const auto& [name, repetitions] : {std::pair{"jacobi", "R"}, {"jacobi_likwid", "jacobi:50"}}) {
    const Json found = study(jacobi(name, "5:50") + options + Words{repetitions});
    EXPECT_EQ(found["run"]["variables"], (Json{{"R", 50}, {"N", 82}, {"M", 102}}));
    EXPECT_THAT(notes_of(found), Contains(HasSubstr("could not be extended")));
    ASSERT_EQ(found["regions"].size(), 2);
    for (const Json& region : found["regions"]) {
      const double time_s = region["time_s"];
      EXPECT_EQ(region["repetitions"], 50);
      EXPECT_EQ(region["iterations"], 8000);
      EXPECT_DOUBLE_EQ(region["cycles_per_cacheline"], time_s * 2e9 / 50'000);
      EXPECT_DOUBLE_EQ(region["mflop_per_s"], 4 * 0.4 / time_s);
    }
  }
}

TEST_F(Pheno, AToleranceFallsAndTheMarkerCountsTheSweeps) {
  const Json found =
      study(jacobi("jacobi", "0.1:1e-3:log") + Words{"--marker", "sweep", "-R", "marker", "--min-time", "3600"});
  const Outcome alone = job_.run({program("pheno/jacobi"), "0.001", "82", "102"});
  EXPECT_EQ(found["run"]["variables"]["R"], 0.001);
  EXPECT_EQ(row_with(found["regions"], "region", "sweep")["repetitions"], std::stoi(alone.out));
}

TEST_F(Pheno, ThePreloadCountsEventsPerRegionOrForTheWholeProcess) {
  const std::string machine = job_.write("faults.yml", R"(
cacheline size: 64 B
memory hierarchy:
  - {level: L1, performance counter metrics: {accesses: 8 * event(page-faults), misses: event(page-faults), evicts: 0}}
  - {level: L2, upstream throughput: [16 B/cy]}
  - level: MEM)");
  const Words command{
      program("pheno/touch_pages"), "-m", machine, "--flops", "0", "-L", "0:8000", "-D", "N", "2e3", "--min-time", "0"};
  const Json marked = study(command + Words{"--marker"});
  const Json ecm = row_with(marked["regions"], "region", "touch")["ecm"];
  // 2,000 faults over 1,000 lines of work. The markers' first use may take a few more.
  EXPECT_NEAR(row_with(marked["transfers"], "region", "touch")["misses"], 2, 0.02);
  EXPECT_NEAR(ecm["T_nOL"], 8, 0.1);
  EXPECT_NEAR(ecm["T_L1L2"], 8, 0.1);
  EXPECT_EQ(ecm["T_L2MEM"], nullptr);
  EXPECT_LT(row_with(marked["transfers"], "region", "sleep")["misses"], 0.02);
  EXPECT_GE(row_with(marked["regions"], "region", "sleep")["time_s"], 0.049);
  EXPECT_THAT(notes_of(marked), Contains(HasSubstr("No MEM volume: likwid-perfctr sees only")));

  const Json whole = study(command);
  EXPECT_GE(row_with(whole["regions"], "region", "")["time_s"], 0.049);
  EXPECT_GE(row_with(whole["transfers"], "cache", "L1")["misses"], 2);
  EXPECT_EQ(whole["regions"][0]["memory_bytes"], 5e8);
}

TEST_F(Pheno, LikwidCountsWhatThePreloadCannot) {
  // For 10,000 lines of work, and on each of two memory channels.
  const Variables counts{{"COUNT_LOADS", "320000"},  {"COUNT_STORES", "80000"}, {"COUNT_L1_IN", "40000"},
                         {"COUNT_L1_OUT", "10000"},  {"COUNT_L2_IN", "20000"},  {"COUNT_L2_OUT", "10000"},
                         {"COUNT_READS", "1e4"},     {"COUNT_WRITES", "5000"},  {"COUNT_PORT_0", "1"},
                         {"COUNT_PORT_1", "240000"}, {"COUNT_PORT_4", "2"},     {"COUNT_PORT_5", "3"}};
  const Outcome outcome =
      pheno(jacobi("jacobi_likwid", "10") + imaginary_xeon() + Words{"--marker", "jacobi", "-R", "R"}, counts);
  // 3 lines of 64 bytes, at the 47.25 GB/s of copy, take 12.2 cycles.
  EXPECT_THAT(outcome.out, HasSubstr("{ 24.0 || 20.0 | 10.0 | 6.0 | 12.2 } cy/CL")) << outcome;
  EXPECT_THAT(outcome.out, HasSubstr("MEM volume (per repetition): 192000 Byte"));
  EXPECT_THAT(likwid_log(), HasSubstr(" -C N:0 -m " + program("pheno/jacobi_likwid") + " 10 82 102\n"));
  EXPECT_EQ(std::ranges::count(likwid_log(), '\n'), 3);
}

TEST_F(Pheno, WithNoCountersTheTimesRemainAndTheRestSaysWhy) {
  const Words command = jacobi("jacobi", "10") + imaginary_xeon() + Words{"-R", "10", "--store", "results.json"};
  const Json found = study(command, {{"LIKWID_REFUSES", "1"}});
  const Json& region = found["regions"][0];
  EXPECT_GT(region["cycles_per_cacheline"], 0);
  EXPECT_EQ(region["memory_bytes"], nullptr);
  for (const Json& term : region["ecm"]) EXPECT_EQ(term, nullptr);
  EXPECT_THAT(notes_of(found),
              Contains(::testing::AllOf(HasSubstr("L3 misses"), HasSubstr("Cannot access performance counters"))));

  const Json again = study(command + Words{"--no-phenoecm"});
  EXPECT_EQ(Json::parse(read_file(job_.folder() / "results.json")), (Json{found, again}));
}

TEST_F(Pheno, FaultsEndWithTheirCause) {
  const std::string pickle = job_.write("old.pickle", "\x80\x04");
  const std::tuple<Words, int, std::string> faults[] = {
      {{"--marker", "-R", "jacobbi:R"}, 2, "there is no region 'jacobbi'"},
      {{"--marker", "sweeps"}, 2, "there is no region 'sweeps'"},
      {{"-D", "extra", "1"}, 1, "exited with status 2: usage: jacobi"},
      {{"-m", source("tests/programs/pheno/machine.yml")}, 1, "describes another computer"},
      {{"-m", "absent.yml"}, 2, "cannot read absent.yml"},
      {{"-c", "9999"}, 2, "can be used here"},
      {{"--store", pickle}, 2, "something other than a JSON array"},
  };
  for (const auto& [options, status, cause] : faults) {
    const Outcome outcome = pheno(jacobi("jacobi", "1") + options);
    EXPECT_EQ(outcome.status, status) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(outcome.out, "");
  }
  for (const auto& entry : std::filesystem::directory_iterator(job_.folder()))
    EXPECT_FALSE(entry.is_directory()) << entry;
}

TEST_F(Pheno, WritesAMachineFileThatFitsThisHost) {
  const Words write{"--write-machine", "here.yml", "--working-set", "2MB", "-c", "1"};
  const Json bandwidths = study(write)["bandwidths"];
  ASSERT_EQ(bandwidths.size(), 5);
  for (const Json& kernel : bandwidths) EXPECT_GT(kernel["best_bytes_per_s"], 0);
  EXPECT_THAT(read_file(job_.folder() / "here.yml"), ::testing::ContainsRegex(R"(triad: \[[0-9.e+-]+ GB/s\])"));
  EXPECT_EQ(study(jacobi("jacobi", "1") + Words{"-m", "here.yml", "--clock", "2GHz"})["run"]["machine"], "here.yml");
  EXPECT_THAT(pheno(write).err, HasSubstr("here.yml exists"));
}

}  // namespace
}  // namespace perfint::testing
