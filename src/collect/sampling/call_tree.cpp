#include "collect/sampling/call_tree.hpp"

#include <ranges>
#include <utility>

#include "collect/notes.hpp"
#include "collect/tables.hpp"

namespace perfint::collect {
namespace {

using trace::NodeKind;

constexpr std::size_t most_slices = 64;
constexpr std::size_t rows_kept_for_overflow_nodes = 4096;
constexpr std::size_t locations_kept_for_call_sites = 4096;
/// One for each thread and activity.
constexpr std::size_t rows_kept_for_overflow_samples = 2 * trace::Thread::capacity;

std::uint32_t find_or_add_node(const trace::Node& node, std::size_t reserve) {
  const trace::Node* row = table<trace::Node>.find_or_add(node, reserve);
  return row ? table<trace::Node>.index_of(*row) : trace::no_row;
}

std::uint32_t child_of(std::uint32_t parent, sigsafe::Frame frame) {
  trace::Node node{parent, frame.kind(), trace::no_row, trace::Text::empty};
  if (node.kind == NodeKind::frame) {
    node.location = location_in(frame.module(), frame.address(), locations_kept_for_call_sites);
    if (node.location == trace::no_row) return trace::no_row;
  } else if (frame.routine()) {
    node.routine = intern(frame.routine());
  }
  return find_or_add_node(node, rows_kept_for_overflow_nodes);
}

std::uint32_t overflow_under(std::uint32_t parent) {
  static constinit bool is_noted = false;
  if (!std::exchange(is_noted, true)) {
    note("The call tree is full, so some time is shown under its callers only. Totals are still right.");
  }
  const std::uint32_t root = find_or_add_node({trace::no_row, NodeKind::overflow, trace::no_row}, 0);
  const std::uint32_t child = find_or_add_node({parent, NodeKind::overflow, trace::no_row}, 0);
  return child != trace::no_row ? child : root;
}

void merge_slices_in_pairs() {
  process_row().slice_ns *= 2;
  table<trace::Sample>.rekey(
      [](trace::Sample& row) {
        row.slice /= 2;
        return true;
      },
      [](trace::Sample& earlier, const trace::Sample& row) {
        earlier.samples += row.samples;
        earlier.weight_ns += row.weight_ns;
      });
}

}  // namespace

std::uint32_t node_of(std::span<const sigsafe::Frame> stack) {
  std::uint32_t node = trace::no_row;
  for (const sigsafe::Frame frame : std::views::reverse(stack)) {
    const std::uint32_t child = child_of(node, frame);
    if (child == trace::no_row) return overflow_under(node);
    node = child;
  }
  return node;
}

const trace::Sample* add_sample(trace::Sample sample, std::uint64_t moment) {
  RowTable<trace::Sample>& samples = table<trace::Sample>;
  const auto slice = [&] { return moment / process_row().slice_ns; };
  if (sample.node == trace::no_row || process_row().slice_ns == 0) return nullptr;
  // Detail in time goes before detail in the code.
  while (slice() >= most_slices || (slice() > 0 && samples.room() <= rows_kept_for_overflow_samples)) {
    merge_slices_in_pairs();
  }
  trace::Sample key = sample;
  key.slice = static_cast<std::uint16_t>(slice());
  key.samples = key.weight_ns = 0;
  trace::Sample* row = samples.find_or_add(key, rows_kept_for_overflow_samples);
  if (!row) {
    key.node = overflow_under(trace::no_row);
    key.context = 0;
    row = samples.find_or_add(key);
  }
  if (!row) return nullptr;
  row->samples += sample.samples;
  row->weight_ns += sample.weight_ns;
  return row;
}

}  // namespace perfint::collect
