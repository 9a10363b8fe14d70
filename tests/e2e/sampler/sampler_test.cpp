#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>

#include "support/blas_libraries.hpp"

namespace perfint::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

/// Scripts are written on one line: / ends a line, and D is a small daxpy.
std::string script_of(const std::string& lines) {
  std::string script;
  for (const char letter : lines + "/") {
    script += letter == '/' ? "\n" : letter == 'D' ? "daxpy 100 1.0 [100] 1 [100] 1" : std::string(1, letter);
  }
  return script;
}

/// The same for output, with N for each number.
std::string outline_of(const std::string& out) {
  std::string outline;
  for (const char letter : out) {
    if (std::isdigit(letter) == 0) {
      outline += letter == '\n' ? '/' : letter;
    } else if (!outline.ends_with('N')) {
      outline += 'N';
    }
  }
  return outline;
}

class Sampler : public ::testing::Test {
 protected:
  Outcome sample(const std::string& lines, const Words& options = {}, const std::string& blas = openblas) const {
    return job.run(Words{built("bin/perfint-sampler")} + options, on_blas(blas), script_of(lines));
  }
  Json labelled(const std::string& lines, const Words& options = {}) const {
    const Outcome outcome = sample(lines, options + Words{"--format", "json", "--strict"});
    EXPECT_EQ(outcome.status, 0) << outcome;
    return Json::parse(outcome.out);
  }
  /// What a script leaves in the file `out`.
  template <class Number = double>
  std::vector<Number> written_by(const std::string& lines, const Words& options = {}) const {
    const Outcome outcome = sample(lines, options + Words{"--strict"});
    EXPECT_EQ(outcome.status, 0) << outcome;
    const std::string bytes = read_file(job.folder() / "out");
    std::vector<Number> numbers(bytes.size() / sizeof(Number));
    std::memcpy(numbers.data(), bytes.data(), bytes.size());
    return numbers;
  }

  Job job;
};

TEST_F(Sampler, PrintsALineForEachVisibleCallOrRegion) {
  const std::pair<const char*, const char*> examples[] = {
      {"dgemm N N 1000 1000 1000 1.0 [1000000] 1000 [1000000] 1000 1.0 [1000000] 1000/"
       "dtrsm L L N U 1000 1000 1.0 [1000000] 1000 [1000000] 1000",
       "N/N/"},
      {"D/print a   b # c/ D/D/go/print/D", "a b /N/N//N/"},
      {"{omp/D/D/}/D", "N/N/"},
      {"{omp/D/{seq/D/D/}/}/{omp/D/D/}", "N/N/"},
      {"{omp/}/{omp/D/ D/}/{omp/ D/D/}", "N/"},
      {"   /  # indented/\r/D\r/\tgo\r/D#cut", "N/N/"},
      {"\xEF\xBB\xBF"
       "D/GO/SSCAL 1 2 3 1",
       "N/N/"},
      {"sscal\u00A01 2 3 1", "N/"},
      {"dmalloc A 100/dscal 100 2 A 1/free A/go", "N/"},
      {"malloc E 0/dscal 0 2 E 1", "N/"},
  };
  for (const auto& [script, outline] : examples) {
    const Outcome outcome = sample(script, {"--strict"});
    EXPECT_EQ(outline_of(outcome.out), outline) << script;
    EXPECT_EQ(outcome.err, "") << script;
    EXPECT_EQ(outcome.status, 0) << script;
  }
}

TEST_F(Sampler, NamesEachBadLineAndRunsTheRest) {
  struct BadLine {
    const char *script, *message, *outline;
    int line, strict_status;
  };
  const BadLine cases[] = {
      {"foo/D", "Unknown kernel: foo", "N/", 1, 1},
      {"D/daxpy 1", "Too few arguments for kernel daxpy: given 1 expecting 6", "N/", 2, 1},
      {"D 7", "Ignoring excess arguments for kernel daxpy: given 7 expecting 6", "N/", 1, 0},
      {"dscal 1 2 X 1", "Unknown variable: X", "", 1, 1},
      {"dscal 1 2 [1x] 1", "Invalid or incomplete memory size specification: [1x]", "", 1, 1},
      {"dmalloc A 1/imalloc A 1", "Variable already exists", "", 2, 1},
      {"dmalloc 1A 1", "Variable name must begin", "", 1, 1},
      {"dmalloc A -1", "Cannot allocate", "", 1, 1},
      {"zmalloc A 9000000000000000000/D", "Cannot allocate", "N/", 1, 1},
      {"dscal 1 2 [99999999999999999999] 1", "Cannot allocate", "", 1, 1},
      {"dmalloc A", "Too few arguments for dmalloc; usage: dmalloc NAME COUNT", "", 1, 1},
      {"dmalloc A 10/doffset A 2 A2/free A/free A2", "Unknown variable: A2", "", 4, 1},
      {"writefile out 1 1 7 1 0", "Cannot pass the literal", "", 1, 1},
      {"dscal 1e3 2 [1] 1", "Reading 1e3 as 1", "N/", 1, 0},
      {"{omp/D/D", "Closing the open parallel region", "N/", 3, 0},
      {"{omp/D/{omp/D/}", "Closing the open parallel region", "N/N/", 3, 0},
      {"{seq/D", "Ignoring {seq", "N/", 1, 1},
      {"}/D", "Ignoring a }", "N/", 1, 1},
      {"dgemv Q 1 1 1 1 1 1 1 1 1 1", "On entry to DGEMV parameter number 1", "N/", 1, 1},
      {"daxpy 100 1 [100] 1 [100] 2/D", "Refusing daxpy: argument 5, [100], holds 100 elements, but the call needs 199",
       "N/", 1, 1},
      {"zscal 4 2,3 [4] 1", "Refusing zscal", "", 1, 1},
      {"dmalloc A 10/doffset A 2 B/dscal 9 2 B 1", "Refusing dscal", "", 3, 1},
      {"dmalloc A 10/doffset A -1 B/dscal 1 2 B 1", "Refusing dscal", "", 3, 1},
      {"dmemset 3 3 0 [8] 3", "Refusing dmemset", "", 1, 1},
  };
  for (const BadLine& bad : cases) {
    const Outcome outcome = sample(bad.script, {"--strict"}, reference_blas);
    EXPECT_THAT(outcome.err, StartsWith(bad.message));
    EXPECT_THAT(outcome.err, HasSubstr("(line " + std::to_string(bad.line) + ")"));
    EXPECT_EQ(outline_of(outcome.out), bad.outline) << bad.script;
    EXPECT_EQ(outcome.status, bad.strict_status) << bad.script;
  }
  EXPECT_EQ(sample("foo").status, 0);
  EXPECT_EQ(sample("set_counters NO_SUCH_EVENT", {"--strict"}).status, 1);
  EXPECT_THAT(sample("dmalloc A 100/dmalloc B 100", {"--memory-limit", "1kB"}).err, HasSubstr("(line 2)"));
}

TEST_F(Sampler, OperandsMayFillTheirBuffersExactly) {
  // The size in the middle is the least that the call needs.
  const std::tuple<const char*, int, const char*> calls[] = {{"dgemm T N 2 3 4 1 [", 9, "] 5 [12] 4 0 [6] 2"},
                                                             {"dgemm N T 2 3 4 1 [8] 2 [", 18, "] 5 0 [6] 2"},
                                                             {"dgemv T 2 3 1 [6] 2 [2] 1 0 [", 5, "] -2"},
                                                             {"dtrsm R L N U 2 3 1 [", 9, "] 3 [6] 2"},
                                                             {"dspmv U 4 1 [", 10, "] [4] 1 0 [4] 1"},
                                                             {"dgbmv N 4 4 1 2 1 [", 16, "] 4 [4] 1 0 [4] 1"},
                                                             {"dsyrk U T 2 5 1 [", 11, "] 6 0 [4] 2"},
                                                             {"zher U 2 1 [", 4, "] 1 [8] 2"},
                                                             {"drotm 1 [1] 1 [1] 1 [", 5, "]"},
                                                             {"dger 2 3 1 [2] 1 [", 3, "] 1 [6] 2"}};
  std::string fitting, short_of_one;
  for (const auto& [before, size, after] : calls) {
    fitting += before + std::to_string(size) + after + "/";
    short_of_one += before + std::to_string(size - 1) + after + "/";
  }
  EXPECT_EQ(labelled(fitting)["samples"].size(), std::size(calls));
  EXPECT_EQ(sample(short_of_one).out, "");
}

TEST_F(Sampler, CountersInForceAtGoAddColumns) {
  const Outcome outcome = sample("D/set_counters perf::PAGE-FAULTS NO_SUCH perf::TASK-CLOCK/D/go/set_counters/D");
  if (outcome.err.starts_with("Dropping counter perf::PAGE")) GTEST_SKIP() << outcome.err;
  EXPECT_EQ(outline_of(outcome.out), "N\tN\tN/N\tN\tN/N/");
  EXPECT_THAT(outcome.err, StartsWith("Dropping counter NO_SUCH"));
  const Json warm = labelled("set_counters page-faults/D", {"--repeat", "5"})["samples"].at(0);
  EXPECT_EQ(warm["counters"]["page-faults"], 0);
}

TEST_F(Sampler, InfoGivesTheDeclaration) {
  EXPECT_EQ(sample("info daxpy").err,
            "daxpy(const int *, const double *, const double *, const int *, double *, const int *);\n");
}

TEST_F(Sampler, CallsComputeOnTheirBuffers) {
  EXPECT_THAT(written_by("dmalloc A 6/dmemset 3 2 9 A 3/dtrmemset L U 2 5 A 3/doffset A 3 B/daxpy 2 2 1,2 1 B 1/"
                         "dwritefile out 2 2 A 3 0"),
              ElementsAre(9, 5, 11, 13));
  EXPECT_THAT(written_by("zmalloc Z 2/zreadfile out 1 2 Z 1 0/zscal 1 0,1 Z 1/zwritefile out 2 1 Z 2 0"),
              ElementsAre(-5, 9, 11, 13));
  EXPECT_THAT(written_by<int>("imalloc I 1/dreadfile absent 1 1 [1] 1 I/iwritefile out 1 1 I 1 0"), ElementsAre(-1));
  EXPECT_THAT(written_by("dmemset 2 1 4 [2] 2/go/dwritefile out 2 1 [2] 2 0"), ElementsAre(4, 4));
  EXPECT_THAT(
      written_by(
          "dmalloc A 1/dwritefile out 1 1 A 1 0/free A/dmalloc A 1/go/dmemset 1 1 3 A 1/dwritefile out 1 1 A 1 0"),
      ElementsAre(3));
}

TEST_F(Sampler, LapackRunsOnEachLibraryAndIntegerWidth) {
  for (const std::string& blas :
       {reference_blas + "/libblas.so.3", blis + "/libblis.so.4", openblas64 + "/libblas64.so.3"}) {
    EXPECT_THAT(written_by("dmalloc B 2/dcopy 2 6,8 1 B 1/dgesv 2 1 2,0,0,4 2 [2] B 2 0/dwritefile out 2 1 B 2 0",
                           {"--blas", blas}),
                ElementsAre(3, 2));
  }
  EXPECT_THAT(
      written_by<int>("zmalloc A 2500/imalloc I 1/zporand U 50 A 50/zpotrf U 50 A 50 I/iwritefile out 1 1 I 1 0"),
      ElementsAre(0));
}

TEST_F(Sampler, EachCallOfAParallelRegionRunsOnce) {
  std::string script = "dmalloc A 8/dmemset 8 1 0 A 8/{omp/";
  for (const char task : std::string("01234567")) {
    script.append("doffset A ") += {task, ' ', 'A', task, '/'};
    script += "{seq/";
    for (int call = 0; call < 50; ++call) script.append("daxpy 1 1 1 1 A") += {task, ' ', '1', '/'};
    script += "}/";
  }
  job.run({built("bin/perfint-sampler")},
          on_blas(reference_blas, {{"OMP_NUM_THREADS", "4"}, {"OMP_WAIT_POLICY", "passive"}}),
          script_of(script + "}/dwritefile in 8 1 A 8 0"));
  EXPECT_THAT(written_by("dreadfile in 8 1 [8] 8 0/dwritefile out 8 1 [8] 8 0"), ::testing::Each(50));
}

TEST_F(Sampler, RepetitionsRunTheWholeBatchAndGiveOneLine) {
  const std::string script = "dmalloc A 1/ dmemset 1 1 0 A 1/go/ daxpy 1 1 1 1 A 1/dwritefile out 1 1 A 1 0";
  EXPECT_THAT(written_by(script, {"--repeat", "7"}), ElementsAre(7));
  EXPECT_EQ(outline_of(sample("D", {"--repeat", "2", "--cold"}).out), "N/");
}

TEST_F(Sampler, LabelledOutputHasSecondsAndRates) {
  const std::string file =
      job.write("script", script_of("print big one/dgemm N T 20 30 40 1 [800] 20 [1200] 30 0 [600] 20"));
  const Json row = labelled("", {file})["samples"].at(0);
  EXPECT_EQ((Json{row["line"], row["label"], row["call"], row["flops"]}),
            (Json{2, "big one", "dgemm NT m=20 n=30 k=40", 48'000}));
  EXPECT_NEAR(row["flops_per_s"].get<double>() * row["time_s"].get<double>(), 48'000, 1);
}

TEST_F(Sampler, BadUsageEndsWithStatusTwo) {
  for (const Words& options : {Words{"absent"}, Words{"--blas", "libm.so.6"}, Words{"--format", "xml"},
                               Words{"--repeat", "0"}, Words{"--blas", "libblas.so.3", "--blas", "absent.so"}}) {
    const Outcome outcome = sample("D", options);
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.err, StartsWith("perfint-sampler: "));
  }
}

TEST_F(Sampler, ReplaysAProfileOnSeveralLibraries) {
  ASSERT_EQ(job.profile({program("blas/nested")}, on_blas(reference_blas)).status, 0);
  ASSERT_EQ(job.analyze({"export", "--to", "sampler", "-o", "replay"}).status, 0);
  const Json report = labelled("", {"replay", "--repeat", "1", "--blas", reference_blas + "/libblas.so.3", "--blas",
                                    openblas + "/libblas.so.3"});
  double products = 0;
  for (const Json& row : report["samples"])
    products += row["call"] == "dgemm NN m=200 n=200 k=200" ? row["weight"].get<double>() : 0;
  EXPECT_EQ(products, 2 * 8);
  EXPECT_EQ(row_with(report["samples"], "call", "dgesv n=200 k=1")["weight"], 2);
  ASSERT_EQ(report["libraries"].size(), 2);
  EXPECT_THAT(row_with(report["libraries"], "saving_s", 0)["library"].get<std::string>(), HasSubstr("/blas/libblas"));
}

TEST_F(Sampler, RowMajorCallsAreReplayedTransposed) {
  ASSERT_EQ(job.profile({program("blas/interfaces")}, on_blas(reference_blas)).status, 0);
  ASSERT_EQ(job.analyze({"export", "--to", "sampler", "-o", "replay"}).status, 0);
  const Json samples = labelled("", {"replay"})["samples"];
  EXPECT_EQ(row_with(samples, "call", "dgemm TN m=3 n=2 k=4")["weight"], 1);
  EXPECT_EQ(row_with(samples, "call", "dgeqrf m=3 n=2")["weight"], 1);
}

}  // namespace
}  // namespace perfint::testing
