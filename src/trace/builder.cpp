#include "trace/builder.hpp"

#include <algorithm>

#include "trace/symbols/name_functions.hpp"

namespace perfint::trace {

TraceBuilder::TraceBuilder(std::int32_t rank, std::int32_t ranks) {
  const auto pid = static_cast<std::uint32_t>(1001 + rank);
  const std::uint64_t mpi_moment_ns = rank < 0 ? not_measured : 0;
  trace_.rows<Process>().push_back({.run = text("run"),
                                    .label = text("app"),
                                    .program = text("app"),
                                    .command_line = text("./app"),
                                    .host = text("node0"),
                                    .pid = pid,
                                    .ending = Ending::exited,
                                    .rank = rank,
                                    .ranks = ranks,
                                    .host_cpus = 64,
                                    .rate_hz = 100,
                                    .start_unix_ns = 1'700'000'000'000'000'000,
                                    .mpi_start_ns = mpi_moment_ns,
                                    .mpi_end_ns = mpi_moment_ns,
                                    .slice_ns = 1'000'000'000,
                                    .bucket_ns = 1'000'000'000});
  trace_.rows<Thread>().push_back(
      {.thread_name = text("app"), .tid = pid, .threads = 1, .start_location = no_row, .latest_node = no_row});
  trace_.rows<Module>().push_back({.path = text("/made-up/app"), .build_id = text("00"), .needed_by = no_row});
  trace_.set_fact(functions_named_fact, "1");
  trace_.set_fact(lines_resolved_fact, "1");
}

Text TraceBuilder::text(std::string_view text) {
  const auto known = texts_.find(text);
  return known != texts_.end() ? known->second : texts_.emplace(text, trace_.add_text(text)).first->second;
}

std::uint32_t TraceBuilder::location(std::string_view function) {
  std::vector<Location>& rows = trace_.rows<Location>();
  const auto [entry, is_new] = locations_.emplace(text(function), rows.size());
  // The address follows from the name, so that it is the same in every process.
  if (is_new) rows.push_back({std::hash<std::string_view>{}(function) >> 24, 0, entry->first});
  return entry->second;
}

std::uint32_t TraceBuilder::node(std::string_view path) {
  std::vector<Node>& rows = trace_.rows<Node>();
  std::uint32_t parent = no_row;
  while (!path.empty()) {
    const std::string_view name = path.substr(0, path.find(';'));
    path.remove_prefix(std::min(path.size(), name.size() + 1));
    const auto [entry, is_new] = nodes_.emplace(std::tuple(parent, text(name)), rows.size());
    if (is_new) {
      rows.push_back(name.starts_with("MPI_") ? Node{parent, NodeKind::mpi_routine, no_row, text(name)}
                                              : Node{parent, NodeKind::frame, location(name), Text::empty});
    }
    parent = entry->second;
  }
  return parent;
}

TraceBuilder& TraceBuilder::spend(std::string_view path, std::uint64_t time_ns) {
  constexpr std::uint64_t period_ns = 10'000'000;
  trace_.rows<Sample>().push_back(
      {.node = node(path), .samples = std::max<std::uint64_t>(1, time_ns / period_ns), .weight_ns = time_ns});
  Thread& main_thread = trace_.rows<Thread>().front();
  main_thread.wall_ns += time_ns;
  main_thread.cpu_ns += time_ns;
  process().wall_ns += time_ns;
  if (process().rank >= 0) process().mpi_end_ns += time_ns;
  return *this;
}

}  // namespace perfint::trace
