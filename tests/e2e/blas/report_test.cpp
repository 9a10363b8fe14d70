#include <gmock/gmock.h>

#include <algorithm>

#include "support/blas_libraries.hpp"

namespace perfint::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

class BlasReport : public ::testing::Test {
 protected:
  Json report_on(const std::string& name, const std::string& workload, const Variables& variables) {
    const Outcome outcome = job.profile({program("blas/" + name), workload}, variables);
    EXPECT_EQ(outcome.status, 0) << outcome;
    return job.report({"blas"});
  }
  int check_status() const { return job.analyze({"blas", "--check"}).status; }
  std::string findings() const { return job.report({"summary"})["findings"].dump(); }

  Job job;
};

TEST_F(BlasReport, TenProductsAreOneShapeWithItsFlopsAndCaller) {
  const Json report = report_on("workloads", "ten_products", on_blas(openblas));
  EXPECT_EQ(report["blas_verdict"], "called");
  EXPECT_EQ(check_status(), 0);
  ASSERT_EQ(report["blas_shapes"].size(), 1);
  const Json& shape = report["blas_shapes"][0];
  EXPECT_EQ(
      (Json{shape["routine"], shape["m"], shape["n"], shape["k"], shape["options"], shape["calls"], shape["flops"]}),
      (Json{"dgemm", 200, 300, 400, "NT", 10, 480'000'000}));
  EXPECT_GT(shape["time_s"], 0);
  EXPECT_LT(shape["time_s"], report["run"]["wall_s"]);
  EXPECT_EQ(shape["time_estimated"], false);
  EXPECT_THAT(report["blas_callers"][0]["file"].get<std::string>(), ::testing::EndsWith("workloads.c"));
  EXPECT_EQ(report["blas_callers"][0]["function"], "multiply");
  EXPECT_THAT(job.analyze({"blas"}).out, ContainsRegex("OpenBLAS 0\\.[0-9.]+ was called 10 times"));
  EXPECT_THAT(findings(), Not(HasSubstr("BLAS")));
}

TEST_F(BlasReport, ALibraryThatWasNeverCalledIsNamedWithItsChain) {
  const Json report = report_on("workloads", "nothing", on_blas(openblas));
  EXPECT_EQ(report["blas_verdict"], "loaded_not_called");
  EXPECT_EQ(check_status(), 1);
  EXPECT_THAT(job.analyze({}).out,
              ContainsRegex("OpenBLAS 0\\.[0-9.]+ was loaded \\(workloads -> libblas\\) and never"));
  EXPECT_EQ(report["blas_libraries"][1]["needed_by"], (Json{"workloads", "libblas.so.3"}));
}

TEST_F(BlasReport, APluginsChainStartsAtDlopen) {
  const Json library = report_on("dlopen_products", "", on_blas(blis))["blas_libraries"][0];
  EXPECT_EQ(library["needed_by"], (Json{"dlopen_products", "(dlopen)", "plugin_products.so"}));
  EXPECT_EQ(library["vendor"], "BLIS");
}

TEST_F(BlasReport, NoLibraryIsSaidToo) {
  EXPECT_EQ(report_on("optional_symbol", "", {})["blas_verdict"], "not_loaded");
  EXPECT_EQ(check_status(), 1);
  EXPECT_THAT(job.analyze({}).out, HasSubstr("No BLAS or LAPACK library was loaded."));
}

TEST_F(BlasReport, StaticBlasIsNamedAsABlindSpot) {
  const Json report = report_on("linked_static", "", {});
  EXPECT_EQ(report["blas_verdict"], "static");
  EXPECT_EQ(report["blas_calls"], nullptr);
  EXPECT_THAT(report["notes"].dump(), HasSubstr("Blind spot"));
}

TEST_F(BlasReport, StaticBlasIsTimedBySamples) {
  const Json report = report_on("workloads_static", "busy_products", {});
  EXPECT_EQ(report["blas_verdict"], "static");
  EXPECT_EQ(check_status(), 0);
  const Json dgemm = row_with(report["blas_routines"], "routine", "dgemm");
  EXPECT_EQ(dgemm["calls"], nullptr);
  EXPECT_GT(dgemm["time_s"], 0.3);
}

TEST_F(BlasReport, TotalsStayExactOnceShapesAreBinned) {
  const Json report = report_on("workloads", "many_shapes", on_blas(reference_blas));
  const Json& dscal = report["blas_routines"][0];
  EXPECT_EQ(dscal["calls"], 20'000);
  EXPECT_EQ(dscal["flops"], 20'000 * 20'001 / 2);
  EXPECT_EQ(report["blas_shapes"].size(), 4096 + 3);
  EXPECT_EQ(row_with(report["blas_shapes"], "n", 16'384)["calls"], 8192);
  EXPECT_THAT(report["notes"].dump(), HasSubstr("binned"));
}

TEST_F(BlasReport, TinyCallsAreCountedExactlyAndTimedByEstimate) {
  const Json report = report_on("workloads", "tiny_calls", on_blas(reference_blas));
  const Json& ddot = report["blas_routines"][0];
  EXPECT_EQ(ddot["calls"], 10'000'000);
  EXPECT_EQ(ddot["time_estimated"], true);
  EXPECT_THAT(report["notes"].dump(), HasSubstr("estimate"));
}

TEST_F(BlasReport, ARegionHasItsOwnCalls) {
  EXPECT_EQ(report_on("workloads", "in_regions", on_blas(reference_blas))["blas_calls"], 3000);
  EXPECT_EQ(job.report({"blas", "--region", "odd"})["blas_calls"], 1500);
  EXPECT_EQ(job.analyze({"blas", "--region", "idle", "--check"}).status, 1);
}

TEST_F(BlasReport, TheTimelineGetsEveryCall) {
  const Json report = report_on("reload", "", {{"PERFINT_TIMELINE", "calls"}});
  EXPECT_EQ(report["blas_routines"][0]["time_estimated"], false);
  ASSERT_EQ(job.analyze({"export", "--to", "chrome", "-o", "calls.json"}).status, 0);
  const Json events = Json::parse(read_file(job.folder() / "calls.json"))["traceEvents"];
  EXPECT_EQ(std::count_if(events.begin(), events.end(), [](const Json& event) { return event["name"] == "ddot"; }),
            200);
}

TEST_F(BlasReport, TheReferenceBlasIsAFinding) {
  report_on("workloads", "busy_products", on_blas(reference_blas));
  EXPECT_THAT(findings(), HasSubstr("reference BLAS takes"));
}

TEST_F(BlasReport, ACallThatNeverReturnedHasItsTime) {
  const Json report = report_on("workloads", "open_call", on_blas(reference_blas));
  EXPECT_EQ(row_with(report["blas_routines"], "routine", "ddot")["calls"], 1);
  EXPECT_GT(row_with(report["blas_routines"], "routine", "dgemm")["time_s"], 0.19);
  EXPECT_THAT(report["notes"].dump(), HasSubstr("had not returned"));
}

TEST_F(BlasReport, TimeInAKernelWithNoUnwindDataReachesItsCaller) {
  if (read_file("/proc/cpuinfo").find(" avx2") == std::string::npos) GTEST_SKIP() << "Haswell's kernels need AVX2";
  report_on("workloads", "busy_products",
            on_blas(openblas, {{"OPENBLAS_CORETYPE", "Haswell"}, {"PERFINT_RATE", "250"}}));
  const Json functions = job.report({"functions"})["functions"];
  const double in_dgemm = row_with(functions, "function", "dgemm")["self_s"];
  EXPECT_GT(in_dgemm, 0.3);
  EXPECT_GE(row_with(functions, "function", "busy_products")["total_s"], 0.99 * in_dgemm);
  EXPECT_THAT(job.report({"functions", "--inside"})["functions"].dump(), HasSubstr("dgemm_kernel_HASWELL"));
}

}  // namespace
}  // namespace perfint::testing
