#include "analyze/mpi/traffic.hpp"

#include <algorithm>
#include <tuple>

#include "analyze/profile/chosen_trace.hpp"

namespace perfint::analyze {
namespace {

/// The least and the most bytes of a size class; empty for messages that a full table has in none.
std::pair<Cell, Cell> bounds_of_size_class(std::uint32_t bits) {
  if (bits > 63) return {};
  const std::uint64_t end = std::uint64_t{1} << bits;
  return {end / 2, end - 1};
}

Cell rank_if_known(std::int32_t rank) { return rank < 0 ? Cell() : Cell(rank); }

}  // namespace

void MpiTraffic::add(const ChosenTrace& chosen) {
  const trace::Trace& trace = chosen.trace();
  for (const trace::MpiSize& row : trace.rows<trace::MpiSize>()) {
    Amount& amount = sizes_[{chosen.profile().code().name_id(trace.text(row.routine)), row.bits}];
    amount.messages += row.messages;
    amount.bytes += row.bytes;
  }
  for (const trace::MpiPeer& row : trace.rows<trace::MpiPeer>()) {
    Flow flow{chosen.process().rank, row.peer, row.messages, row.bytes};
    if (row.direction == trace::MpiDirection::fetched) std::swap(flow.from, flow.to);
    flows_.push_back(flow);
  }
}

void MpiTraffic::finish(const Profile& /*profile*/) {
  const auto ends = [](const Flow& flow) { return std::pair(flow.from, flow.to); };
  std::ranges::sort(flows_, {}, ends);
  std::size_t cells = 0;
  for (const Flow& flow : flows_) {
    if (cells > 0 && ends(flows_[cells - 1]) == ends(flow)) {
      flows_[cells - 1].messages += flow.messages;
      flows_[cells - 1].bytes += flow.bytes;
    } else {
      flows_[cells++] = flow;
    }
  }
  flows_.resize(cells);
  // A cancelled message leaves a row with nothing in it.
  std::erase_if(flows_, [](const Flow& flow) { return flow.messages == 0; });
  std::erase_if(sizes_, [](const auto& entry) { return entry.second.messages == 0; });
}

Table MpiTraffic::matrix_table(std::size_t top) const {
  Table table{"mpi_matrix",
              "Point-to-point and one-sided traffic between ranks",
              {{"from", "From", Unit::id},
               {"to", "To", Unit::id},
               {"messages", "Messages", Unit::count},
               {"bytes", "Bytes", Unit::bytes}}};
  table.default_top = 10;
  std::vector<Flow> heaviest = flows_;
  std::ranges::stable_sort(heaviest, std::greater(), &Flow::bytes);
  if (top > 0 && top < heaviest.size()) heaviest.resize(top);
  table.rows_left_out = flows_.size() - heaviest.size();
  for (const Flow& flow : heaviest) {
    table.add_row({rank_if_known(flow.from), rank_if_known(flow.to), flow.messages, flow.bytes});
  }
  return table;
}

Table MpiTraffic::sizes_table(const Profile& profile) const {
  Table table{"mpi_sizes",
              "Message sizes by routine",
              {{"routine", "Routine"},
               {"min_bytes", "From", Unit::bytes},
               {"max_bytes", "Up to", Unit::bytes},
               {"messages", "Messages", Unit::count},
               {"bytes", "Bytes", Unit::bytes}}};
  table.default_top = 10;
  std::map<std::pair<std::string_view, std::uint32_t>, Amount> by_name;
  for (const auto& [key, amount] : sizes_) by_name[{profile.code().name(key.first), key.second}] = amount;
  for (const auto& [key, amount] : by_name) {
    const auto [least, most] = bounds_of_size_class(key.second);
    table.add_row({key.first, least, most, amount.messages, amount.bytes});
  }
  table.sort_by_falling("messages");
  return table;
}

Table MpiTraffic::histogram_table() const {
  Table table{"mpi_size_histogram",
              "Message sizes, as each rank's calls saw them",
              {{"min_bytes", "From", Unit::bytes},
               {"max_bytes", "Up to", Unit::bytes},
               {"messages", "Messages", Unit::count},
               {"share", "Share", Unit::fraction, Show::with_bar},
               {"bytes", "Bytes", Unit::bytes}}};
  table.ignores_top = true;
  table.default_top = 0;
  std::map<std::uint32_t, Amount> classes;
  std::uint64_t messages = 0;
  for (const auto& [key, amount] : sizes_) {
    classes[key.second].messages += amount.messages;
    classes[key.second].bytes += amount.bytes;
    messages += amount.messages;
  }
  for (const auto& [bits, amount] : classes) {
    const auto [least, most] = bounds_of_size_class(bits);
    table.add_row({least, most, amount.messages, ratio(amount.messages, messages), amount.bytes});
  }
  return table;
}

}  // namespace perfint::analyze
