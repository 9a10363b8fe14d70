// Sites, the matrix, pauses, limits, and jobs that end in unusual ways.
#include <algorithm>
#include <thread>

#include "mpi_job.hpp"

namespace perfint::testing {
namespace {

/// The number of the line of a test program that holds these words.
long line_with(const std::string& file, const std::string& words) {
  const std::string text = read_file(source("tests/programs/mpi/" + file));
  return 1 + std::count(text.begin(), text.begin() + text.find(words), '\n');
}

TEST_P(Mpi, HelloWorldLeavesATraceForEachRank) {
  const Json report = profile(2, "scenarios", {"hello"});
  EXPECT_EQ(outcome.out, "hello\n");
  EXPECT_EQ(job.recorded_files().size(), 2U);
  EXPECT_EQ(report["run"]["complete"], true);
  EXPECT_EQ(job.report({"status"})["status"][1]["state"], "finished");
}

// A message of perfint's own would leave the profiled rank waiting for ever.
TEST_P(Mpi, OneRankAloneCanBeProfiled) {
  outcome = job.run(command(1, "counts") +
                    Words{":", "-n", "1", "env", "LD_PRELOAD=" + built("lib/libperfint.so"), path_of("counts")});
  ASSERT_EQ(outcome.status, 0) << outcome;
  const Json report = job.report({"mpi"});
  EXPECT_EQ(report["run"]["ranks_found"], 1);
  EXPECT_EQ(column(report, "calls")["MPI_Barrier"], 3);
}

TEST_P(Mpi, QueriesBeforeInitGiveTheSameAnswers) {
  const Words queries{path_of("scenarios"), "before_init"};
  outcome = job.profile(queries);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, job.run(queries).out);
  const Json report = job.report({"mpi"});
  EXPECT_EQ(column(report, "calls"), (Counts{{"MPI_Get_library_version", 1}, {"MPI_Initialized", 1}}));
  EXPECT_TRUE(report["mpi_share"].is_null());
}

TEST_P(Mpi, ARingFillsFourCellsOfTheMatrix) {
  const Json report = profile(4, "scenarios", {"ring"});
  EXPECT_EQ(job.recorded_files().size(), 4U);
  EXPECT_EQ(job.analyze({"mpi", "--format", "csv", "--table", "mpi_matrix"}).out,
            "from,to,messages,bytes\n0,1,10,10240\n1,2,10,10240\n2,3,10,10240\n3,0,10,10240\n");
  EXPECT_EQ(column(report, "bytes_sent")["MPI_Gather"], 4 * 8);
  EXPECT_EQ(
      row_with(report["mpi_sizes"], "routine", "MPI_Sendrecv"),
      (Json{
          {"routine", "MPI_Sendrecv"}, {"min_bytes", 1024}, {"max_bytes", 2047}, {"messages", 80}, {"bytes", 81'920}}));
  // Each half has a communicator of its own, whose two members find each other's call.
  EXPECT_EQ(row_with(job.report({"waits"})["waits"], "routine", "MPI_Allgather")["instances"], 2);
}

TEST_P(Mpi, SitesNameTheirFunctionFileAndLine) {
  const Json sites = profile(2, "scenarios", {"sites", path_of("plugin", ".so")})["mpi_sites"];
  EXPECT_EQ(row_with(sites, "line", line_with("scenarios.c", "the first send"))["bytes_sent"], 10);
  EXPECT_EQ(row_with(sites, "line", line_with("scenarios.c", "the other sends"))["bytes_sent"], 50);
  for (const char* function : {"from_library", "from_plugin"}) {
    const Json site = row_with(sites, "function", function);
    EXPECT_EQ(site["calls"], 2);
    EXPECT_EQ(site["line"], line_with("library.c", "the library's barrier"));
    EXPECT_TRUE(site["file"].get<std::string>().ends_with("/library.c"));
  }
}

TEST_P(Mpi, TheLogOfCallsHasEachMessageInOrder) {
  profile(2, "scenarios", {"sites", path_of("plugin", ".so")}, {{"PERFINT_TIMELINE", "calls"}});
  const std::string script =
      "import h5py, sys\n"
      "for call in h5py.File(sys.argv[1])['timed_calls']:\n"
      "    if call['peer'] >= 0: print(call['peer'], call['bytes'])\n";
  EXPECT_EQ(job.run({"/usr/bin/python3", "-c", script, job.recorded_files().at(0)}).out, "1 10\n1 20\n1 30\n");
  EXPECT_EQ(job.run({"/usr/bin/python3", "-c", script, job.recorded_files().at(1)}).out, "0 10\n0 20\n0 30\n");
}

TEST_P(Mpi, APauseOnOneRankKeepsRequestsAndCollectivesInStep) {
  profile(2, "scenarios", {"pauses"});
  const Json paused = job.report({"mpi", "--rank", "0"});
  EXPECT_EQ(column(paused, "calls")["MPI_Barrier"], 2);
  EXPECT_EQ(column(paused, "bytes_received"), (Counts{{"MPI_Irecv", 8}}));
  EXPECT_EQ(column(paused, "bytes_sent"), Counts{});
  EXPECT_TRUE(has_note(paused, "paused"));
  EXPECT_EQ(column(job.report({"mpi", "--rank", "1"}), "bytes_received"), (Counts{{"MPI_Irecv", 24}}));
  EXPECT_EQ(row_with(job.report({"waits"})["waits"], "line", line_with("scenarios.c", "after the pause"))["instances"],
            1);
}

TEST_P(Mpi, PollingIsCountedExactlyInFlatMemory) {
  const Json report = profile(1, "scenarios", {"polls"});
  const Json probes = row_with(report["mpi_routines"], "routine", "MPI_Iprobe");
  EXPECT_EQ(probes["calls"], 2'000'000);
  EXPECT_EQ(probes["estimated"], true);
  EXPECT_GT(probes["time_s"], 0);
  EXPECT_EQ(row_with(report["mpi_routines"], "routine", "MPI_Wait")["estimated"], false);
  EXPECT_EQ(column(report, "bytes_received"), (Counts{{"MPI_Irecv", 100'000}}));
  EXPECT_FALSE(has_note(report, "than fit")) << report["notes"];
}

TEST_P(Mpi, TotalsStayExactPastTheLimitOfSites) {
  const Json report = profile(1, "scenarios", {"many_sites"});
  EXPECT_EQ(column(report, "calls")["MPI_Comm_rank"], 5001);
  EXPECT_EQ(column(report, "calls")["MPI_Finalize"], 1);
  EXPECT_TRUE(has_note(report, "more MPI call sites than fit"));
}

TEST_P(Mpi, AForkedChildStartsFromZero) {
  const Json report = profile(1, "scenarios", {"forks"});
  EXPECT_EQ(column(report, "calls")["MPI_Barrier"], 3);
  EXPECT_EQ(column(report, "calls")["MPI_Wtime"], 2);
  EXPECT_EQ(report["mpi_ranks"].size(), 1U);
}

// Open MPI has sessions from version 5.
TEST(MpiSessions, GiveARankWithNoInit) {
  const Job job;
  const Outcome outcome = job.profile(mpirun("mpich", 2) + Words{program("mpi/scenarios.mpich"), "session_alone"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  const Json report = job.report({"mpi"});
  EXPECT_EQ(report["run"]["ranks_found"], 2);
  EXPECT_EQ(report["run"]["complete"], true);
  EXPECT_EQ(report["mpi_matrix"], Json::parse(R"([{"from": 0, "to": 1, "messages": 1, "bytes": 12}])"));
  EXPECT_EQ(row_with(job.report({"waits"})["waits"], "routine", "MPI_Barrier")["instances"], 1);
}

TEST_P(Mpi, AnExitWithNoFinalizeKeepsTheCallsAndIsIncomplete) {
  job.profile(command(1, "scenarios", {"no_finalize"}));
  const Json report = job.report({"mpi"});
  EXPECT_EQ(column(report, "calls")["MPI_Barrier"], 20);
  EXPECT_EQ(report["run"]["complete"], false);
}

TEST_P(Mpi, EachRankKeepsItsWorkHoweverTheJobEnds) {
  for (const std::string mode : {"ok", "abort", "segv"}) {
    SCOPED_TRACE(mode);
    outcome = job.profile(command(2, "dies", {mode}));
    EXPECT_EQ(outcome.status == 0, mode == "ok") << outcome;
    for (const std::string rank : {"0", "1"}) {
      const Json report = job.report({"functions", "--rank", rank, "--fold-inlined"});
      EXPECT_EQ(report["run"]["complete"], mode == "ok");
      EXPECT_GT(row_with(report["functions"], "function", "work")["total_s"], 0.1);
    }
    if (mode != "abort") continue;
    EXPECT_EQ(outcome.status, 5);
    EXPECT_EQ(column(job.report({"mpi"}), "calls")["MPI_Abort"], 1);
  }
}

/// Asks until the JSON holds all these words: ranks write their records at different moments.
Json status_of_hung(const Job& job, const Words& words) {
  for (int attempt = 0; attempt < 200; ++attempt) {
    std::this_thread::sleep_for(std::chrono::milliseconds(400));
    const Outcome status = job.analyze({"status", "--format", "json"});
    if (status.status != 0) continue;
    const std::string text = Json::parse(status.out).dump();
    const auto is_said = [&](const std::string& word) { return text.find(word) != std::string::npos; };
    if (std::ranges::all_of(words, is_said)) return Json::parse(text);
  }
  throw std::runtime_error("status never said " + Json(words).dump() + ": " + job.analyze({"status"}).out);
}

TEST_P(Mpi, StatusNamesACycleWhileTheJobHangsAndAfterItIsKilled) {
  Running running = job.start_profiled(command(2, "dies", {"cycle"}));
  const std::string cycle = "rank 0 in MPI_Wait -> rank 1 in MPI_Recv -> rank 0";
  const Json hung = status_of_hung(job, {cycle, R"(["main","MPI_Recv"])"})["status"][1];
  job.write("stop", "");
  EXPECT_NE(running.wait().status, 0);
  EXPECT_EQ(hung["state"], "running");
  EXPECT_EQ(hung["peer"], 0);
  EXPECT_EQ(hung["line"], line_with("dies.c", "MPI_Recv"));

  const Json killed = status_of_hung(job, {cycle})["status"][1];
  const Json receive = row_with(job.report({"mpi"})["mpi_routines"], "routine", "MPI_Recv");
  EXPECT_EQ(receive["calls"], 1);
  EXPECT_GE(receive["time_s"], 1);
  EXPECT_GE(receive["time_s"], killed["since_s"]);
}

TEST_P(Mpi, StatusNamesTheMemberMissingFromACollective) {
  Running running = job.start_profiled(command(4, "dies", {"missing"}));
  const Json report = status_of_hung(job, {"Missing from the collective: rank 3.", "some of 1-2", "idle"});
  job.write("stop", "");
  running.wait();
  EXPECT_EQ(report["missing_ranks"].size(), 1U);
  EXPECT_EQ(report["status"][0]["possible_peers"], "1-2");
  EXPECT_EQ(report["missing_ranks"][0]["routine"], "MPI_Barrier");
  EXPECT_NE(report["status"][3]["stack"].dump().find("idle"), std::string::npos) << report["status"][3];
}

TEST_P(Mpi, PlantedImbalanceIsTracedToItsRankAndFunction) {
  profile(2, "planted", {"imbalance"});
  const Json waits = job.report({"waits"});
  const Json site = row_with(waits["waits"], "routine", "MPI_Allreduce");
  EXPECT_EQ(site["function"], "reduce");
  EXPECT_EQ(site["late_rank"], 1);
  EXPECT_GT(site["wait_s"], 0.5);
  EXPECT_EQ(site["wait_error_s"].is_number(), true);
  EXPECT_EQ(waits["late_functions"][0]["function"], "extra_work");
  EXPECT_LT(job.report({"ranks"})["load_balance"], 0.7);
  const std::string findings = job.report({"summary"})["findings"].dump();
  EXPECT_NE(findings.find("Load imbalance: rank 1"), std::string::npos) << findings;
  EXPECT_EQ(findings.find("Latency"), std::string::npos) << findings;
}

TEST_P(Mpi, PlantedLatencyIsToldFromImbalance) {
  profile(2, "planted", {"latency"});
  // 2 ranks, 200 calls and 2 ms.
  EXPECT_GT(row_with(job.report({"waits"})["waits"], "routine", "MPI_Allreduce")["transfer_s"], 0.79);
  const std::string findings = job.report({"summary"})["findings"].dump();
  EXPECT_NE(findings.find("Latency-bound small collectives: 200 calls"), std::string::npos) << findings;
  EXPECT_EQ(findings.find("imbalance"), std::string::npos) << findings;
}

}  // namespace
}  // namespace perfint::testing
