#include "analyze/reports/functions.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "analyze/profile/chosen_trace.hpp"
#include "analyze/profile/names.hpp"
#include "analyze/render/unknown_name.hpp"

namespace perfint::analyze {
namespace {

Document functions_document(const Profile& profile, const Request& request) {
  Document document;
  Table table = functions_table(profile, naming_of(request));
  explain_missing_samples(profile, table, document);
  document.add(std::move(table));
  if (request.has("--spread")) document.add(profile.get<FunctionSpread>().table(profile));
  return document;
}

std::vector<Option> functions_options() {
  std::vector<Option> options = naming_options();
  options.push_back({"--spread", "", "add each function's least, mean and most self time over the ranks"});
  return options;
}

const Registered<Report> functions_report{{
    .name = "functions",
    .help = "the functions in which the time went",
    .examples = {"perf-analyze functions --top 30", "perf-analyze functions --fold-inlined --rank 0 --region solve",
                 "perf-analyze functions --thread all --by-library"},
    .options = functions_options(),
    .honours = every_filter,
    .needs = [](const Request& request) { return request.has("--spread") ? aggregates<FunctionSpread>() : Needs(); },
    .on_run = functions_document,
}};

Document top_functions_section(const Profile& profile, const Request& request) {
  Document document;
  Table table = functions_table(profile, {});
  std::erase_if(table.rows, [&](const Row& row) {
    return table.at(row, "self_s") == Cell(0) && starts_stacks(row.cells.front().text());
  });
  table.keep_top(request.top.value_or(10));
  table.rows_left_out = 0;
  table.title = "Top functions" + summed_over(profile);
  explain_missing_samples(profile, table, document);
  document.add(std::move(table));
  return document;
}

const Registered<SummarySection> functions_section{
    {.name = "functions", .order = 20, .honours = every_filter, .write = top_functions_section}};

}  // namespace

std::string summed_over(const Profile& profile) {
  const bool has_threads = profile.selection().threads.has_value();
  if (profile.processes().size() == 1) return has_threads ? ", summed over the chosen threads" : "";
  return fmt::format(
      ", summed over {}{}", has_threads ? "the chosen threads of " : "",
      counted(profile.processes().size(), std::all_of(profile.processes().begin(), profile.processes().end(),
                                                      [](const ProcessSummary& process) { return process.rank >= 0; })
                                              ? "rank"
                                              : "process"));
}

std::string marked_name(const NamedNode& node) { return std::string(node.name) + (node.inlined ? " [inlined]" : ""); }

Table functions_table(const Profile& profile, Naming naming) {
  Table table{"functions",
              (naming.by_library ? "Libraries by self time" : "Functions by self time") + summed_over(profile),
              {{"function", "", Unit::function, Show::data_only},
               {"name", naming.by_library ? "Library" : "Function", Unit::function, Show::people_only},
               {"self_s", "Time", Unit::seconds},
               {"total_s", "", Unit::seconds, Show::data_only},
               {"child_s", "", Unit::seconds, Show::data_only},
               {"mpi_s", "", Unit::seconds, Show::data_only},
               {"self_share", "Self", Unit::fraction, Show::with_bar},
               {"total_share", "Total", Unit::fraction},
               {"child_share", "Child", Unit::fraction},
               {"mpi_share", "MPI", Unit::fraction, profile.run().uses_mpi ? Show::always : Show::data_only},
               {"blocked_s", "", Unit::seconds, Show::data_only},
               {"samples", "", Unit::count, Show::data_only},
               {"inlined", "", Unit::text, Show::data_only},
               {"library", "Library", Unit::text, naming.by_library ? Show::data_only : Show::if_room}}};
  const auto share = [&](double part_s) { return ratio(part_s, profile.total_s()); };
  for (const NamedNode& function : function_times(profile, naming)) {
    const double child_s = std::max(0.0, function.total_s - function.self_s);
    table.add_row({function.name, marked_name(function), function.self_s, function.total_s, child_s, function.mpi_s,
                   share(function.self_s), share(function.total_s), share(child_s), share(function.mpi_s),
                   function.blocked_s, function.samples, function.inlined,
                   function.library.empty() ? Cell() : Cell(function.library)});
  }
  return table;
}

std::vector<Option> naming_options() {
  return {{"--fold-inlined", "", "count inlined functions as part of their callers"},
          {"--all-inlined", "", "give rows to inlined accessors and standard library helpers too"},
          {"--inside", "", "show the functions inside MPI and BLAS routines"},
          {"--by-library", "", "show libraries in place of functions"}};
}

Naming naming_of(const Request& request) {
  return {.inlined = !request.has("--fold-inlined"),
          .inside = request.has("--inside"),
          .by_library = request.has("--by-library"),
          .accessors = request.has("--all-inlined")};
}

std::set<std::string_view> focused_names(const Profile& profile, Naming naming, const std::string& focus) {
  std::set<std::string_view> names;
  std::vector<std::string> known;
  for (const NamedNode& function : function_times(profile, naming)) {
    if (function.name == focus) return {function.name};
    if (function.name.find(focus) != std::string_view::npos) names.insert(function.name);
    known.emplace_back(function.name);
  }
  if (names.empty()) throw unknown_name("sampled function", focus, known, 5);
  return names;
}

void explain_missing_samples(const Profile& profile, Table& table, Document& document) {
  const Selection& selection = profile.selection();
  if (profile.sampling().rate_hz == 0) {
    table.if_empty = "Function times were not measured.";
    document.note("function times were not measured: sampling was off (PERFINT_RATE=0) or could not start");
  } else if (profile.sampling().samples == 0 || profile.total_s() == 0) {
    table.if_empty = "There are no samples.";
    document.note(selection.filter_beyond({}).empty()
                      ? "no samples were taken: the run was too short, or sampling did not work"
                      : "no samples fall within the filters");
  } else if (!selection.region.empty() || selection.time) {
    document.note("shares are of the time sampled within the filters");
  }
}

void FunctionSpread::add(const ChosenTrace& chosen) {
  if (chosen.process().rank < 0 || chosen.trace().process().rate_hz == 0) return;
  const CallTree& tree = chosen.profile().tree();
  std::vector<NameId> names;
  for (const TimeSample& sample : chosen.samples()) {
    if (!chosen.shows_samples_of(sample.thread) || sample.seconds <= 0) continue;
    const NameId name = tree.name_id(tree.leaf(sample.node));
    if (name >= by_name_.size()) {
      by_name_.resize(name + 1);
      of_this_process_.resize(name + 1);
    }
    if (of_this_process_[name] == 0) names.push_back(name);
    of_this_process_[name] += sample.seconds;
  }
  for (const NameId name : names) {
    const double self_s = std::exchange(of_this_process_[name], 0);
    Spread& spread = by_name_[name];
    spread.min_s = spread.processes++ == 0 ? self_s : std::min(spread.min_s, self_s);
    spread.sum_s += self_s;
    if (self_s > spread.max_s) spread.max_rank = chosen.process().rank;
    spread.max_s = std::max(spread.max_s, self_s);
  }
  ++processes_;
}

Table FunctionSpread::table(const Profile& profile) const {
  Table table{"function_spread",
              "Self time over the ranks",
              {{"function", "Function", Unit::function},
               {"min_s", "Min", Unit::seconds},
               {"mean_s", "Mean", Unit::seconds},
               {"max_s", "Max", Unit::seconds},
               {"max_rank", "On rank", Unit::id},
               {"imbalance", "Max/mean", Unit::factor}}};
  table.default_top = 10;
  table.if_empty = "There are no samples of MPI ranks to compare.";
  for (NameId name = 0; name < by_name_.size(); ++name) {
    const Spread& spread = by_name_[name];
    if (spread.processes == 0) continue;
    const double mean_s = spread.sum_s / processes_;
    table.add_row({profile.code().name(name), spread.processes == processes_ ? spread.min_s : 0.0, mean_s, spread.max_s,
                   spread.max_rank, ratio(spread.max_s, mean_s)});
  }
  table.sort_by_falling("mean_s");
  return table;
}

}  // namespace perfint::analyze
