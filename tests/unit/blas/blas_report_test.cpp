#include <gmock/gmock.h>

#include "trace_builder/trace_builder.hpp"

namespace perfint::analyze {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

/// A process that runs for ten seconds.
class BlasProcess {
 public:
  explicit BlasProcess(std::int32_t rank = 0, std::int32_t ranks = 1) {
    builder_.rank(rank, ranks).stack("main;solve", 10);
  }

  /// Calls go to the latest library.
  BlasProcess& loads(const std::string& name, const char* vendor, bool has_level3) {
    const std::uint32_t location = builder_.location(name + "!routine");
    module_ = builder_.trace().rows<trace::Location>()[location].module;
    builder_.trace().rows<trace::BlasLibrary>().push_back({module_, 1, has_level3 ? 1U : 0U, builder_.text(vendor)});
    return *this;
  }
  BlasProcess& calls(const char* routine, std::int32_t n, std::uint64_t count, double time_s, double flops) {
    builder_.trace().rows<trace::BlasCall>().push_back({.routine = builder_.text(routine),
                                                        .module = module_,
                                                        .site = builder_.location("solve"),
                                                        .m = trace::no_dimension,
                                                        .n = n,
                                                        .k = trace::no_dimension,
                                                        .calls = count,
                                                        .timed_calls = count,
                                                        .time_ns = testing::nanoseconds(time_s),
                                                        .flops = flops});
    return *this;
  }
  BlasProcess& notes(const char* note) {
    builder_.trace().rows<trace::Note>().push_back({builder_.text(note)});
    return *this;
  }

  trace::Trace build() const { return builder_.build(); }
  std::string summary() const { return testing::text_of(testing::report_on("summary", {build()})); }

 private:
  testing::TraceBuilder builder_;
  std::uint32_t module_ = 0;
};

TEST(BlasTables, SumOverRanksAndRateOnlyWhatHasAFormula) {
  const auto rank = [](int number) {
    return BlasProcess(number, 2)
        .loads("libblis.so.4", "BLIS", true)
        .calls("dpotrf", 9, 3, 1, 4e9)
        .calls("dsyev", 9, 1, 2, trace::no_flops)
        .build();
  };
  const Document report = testing::report_on("blas", {rank(0), rank(1)});
  const Table& routines = report.table("blas_routines");
  EXPECT_EQ(routines.at("dpotrf", "calls"), Cell(6));
  EXPECT_EQ(routines.at("dpotrf", "flops_per_s"), Cell(4e9));
  EXPECT_TRUE(routines.at("dsyev", "flops").empty());
  EXPECT_EQ(report.scalar("blas_sentence").text(),
            "BLIS was called 8 times, for 6.00 s (30.0% of the run) at 4.00 Gflop/s.");
}

TEST(BlasVerdict, IsQualifiedByABlindSpot) {
  EXPECT_THAT(BlasProcess().notes("Blind spot: dlmopen.").summary(), HasSubstr("Calls may have been missed"));
}

TEST(BlasFindings, TinyCallsMatterOnlyIfTheyTakeTime) {
  const auto with_calls = [](std::uint64_t count, double time_s) {
    return BlasProcess()
        .loads("libblis.so.4", "BLIS", true)
        .calls("ddot", 8, count, time_s, 16.0 * static_cast<double>(count))
        .summary();
  };
  EXPECT_THAT(with_calls(200'000'000, 2), HasSubstr("take 20.0% of the run, above all ddot (n=8) in solve"));
  EXPECT_THAT(with_calls(10'000'000, 0.1), Not(HasSubstr("tiny")));
  EXPECT_THAT(with_calls(1000, 2), Not(HasSubstr("tiny")));
}

TEST(BlasFindings, TheReferenceLapackIsOnlyAsSlowAsItsBlas) {
  const auto on_blas_of = [](const char* vendor) {
    return BlasProcess()
        .loads("libblas.so.3", vendor, true)
        .loads("liblapack.so.3", trace::reference_vendor, false)
        .calls("dpotrf", 900, 1, 5, 1e10)
        .summary();
  };
  EXPECT_THAT(on_blas_of(trace::reference_vendor), HasSubstr("reference BLAS takes 50.0% of the run, at 2.00 Gflop/s"));
  EXPECT_THAT(on_blas_of("BLIS"), Not(HasSubstr("reference BLAS takes")));
}

}  // namespace
}  // namespace perfint::analyze
