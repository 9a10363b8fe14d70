#include "help.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace perfint::analyze {
namespace {

constexpr const char* about_paths =
    "PATH is a trace, several traces, a run's folder, or a folder of runs (the newest is taken).\n"
    "The default is perfint-out, or PERFINT_OUTPUT if that is set.\n";

std::string help_line(std::string_view term, std::string_view meaning) {
  return fmt::format("  {:<20}  {}\n", term, meaning);
}

std::string options_help(std::string_view title, const std::vector<Option>& options) {
  std::string text = options.empty() ? "" : fmt::format("\n{}:\n", title);
  for (const Option& option : options) {
    std::string term = option.name + " " + option.value_name;
    if (const auto comma = term.find(','); comma != std::string::npos) term.insert(comma + 1, " ");
    text += help_line(term, option.help);
  }
  return text;
}

}  // namespace

std::vector<Option> common_options(Filters honoured) {
  std::vector<Option> options{{"--format", "FORMAT", "text, json, csv or markdown"},
                              {"--top", "N", "rows in each table; 0 shows all, as JSON and CSV do by default"},
                              {"--table", "KEY", "only this table, by its JSON key; CSV holds one table"},
                              {"--rank", "LIST", "only these ranks, such as 0,4-7"}};
  if (honoured.thread) options.push_back({"--thread", "LIST", "main, all, or numbers from the threads report"});
  if (honoured.region) options.push_back({"--region", "NAME", "only what happened inside this marked region"});
  if (honoured.time) options.push_back({"--time", "FROM:TO", "only these seconds since the start, such as 2:5 or 2:"});
  options.insert(options.end(), {{"--program", "NAME", "only the processes of this program"},
                                 {"--all-processes", "", "in an MPI run, count the processes that are no rank as well"},
                                 {"--mix-runs", "", "add up traces of different runs"},
                                 {"--full-names", "", "keep functions' parameters, and shorten nothing to fit"},
                                 {"-h,--help", "", "show this help"},
                                 {"--version", "", "show the version"}});
  return options;
}

std::vector<const Report*> reports_in_order() {
  std::vector<const Report*> reports;
  for (const Report& report : Registered<Report>::all()) reports.push_back(&report);
  const auto place = [](const Report* report) { return std::pair(report->name != "summary", report->name); };
  std::sort(reports.begin(), reports.end(), [&](const Report* a, const Report* b) { return place(a) < place(b); });
  return reports;
}

std::string general_help() {
  std::string text =
      "Usage: perf-analyze [REPORT] [PATH...] [OPTIONS]\n\n"
      "Reports on a run recorded with: LD_PRELOAD=libperfint.so mpirun -n 4 ./app\n";
  text += about_paths;
  text += "\nReports (the default is summary; 'perf-analyze REPORT --help' shows a report's own options):\n";
  for (const Report* report : reports_in_order()) text += fmt::format("  {:<10}  {}\n", report->name, report->help);
  return text + options_help("Options", common_options()) +
         "\nExamples:\n"
         "  perf-analyze                                   the summary of the newest run\n"
         "  perf-analyze functions --rank 0 --top 30       the top functions of one rank\n"
         "  perf-analyze tree --bottom-up --focus memcpy   who calls memcpy\n"
         "  perf-analyze mpi --format json                 for a script\n"
         "  perf-analyze compare before/ after/            what changed\n"
         "\nExit status: 0 done, 1 a --check did not hold, 2 bad usage or no usable input.\n"
         "Colour appears only on a terminal; NO_COLOR turns it off, and COLUMNS sets the width.\n";
}

std::string report_help(const Report& report) {
  const bool takes_runs = report.on_runs != nullptr;
  std::string text = fmt::format("Usage: perf-analyze {} [{}...] [OPTIONS]\n\n{}: {}\n", report.name,
                                 takes_runs ? "RUN" : "PATH", report.name, report.help);
  text += takes_runs ? "RUN is a run's folder, a trace, or a folder of runs.\n" : about_paths;
  text += options_help("Options of " + report.name, report.options);
  if (report.name == "export") {
    std::vector<Option> formats;
    for (const ExportFormat& format : Registered<ExportFormat>::all())
      formats.push_back({format.name, "", format.help});
    text += options_help("Formats", formats);
  }
  text += options_help("Options", common_options(report.honours));
  if (!report.examples.empty()) text += "\nExamples:\n";
  for (const std::string& example : report.examples) text += "  " + example + "\n";
  return text;
}

}  // namespace perfint::analyze
