#include "analyze/mpi/hangs.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace perfint::analyze {
namespace {

bool has_waited(const Position& position) {
  return position.is_in_mpi && position.rank >= 0 && position.since_s.value_or(0) >= shortest_telling_wait_s;
}

bool is_finalizing(const Position& position) { return position.routine == "MPI_Finalize"; }

void find_missing(const Positions& positions, const Position& waiting, StalledCollective& stalled) {
  if (is_finalizing(waiting)) {
    stalled.is_on_world = true;
    for (const Position& other : positions.all()) {
      if (other.rank >= 0 && other.state != ProcessState::finished && !is_finalizing(other)) {
        stalled.missing.push_back(other.rank);
      }
    }
    return;
  }
  stalled.is_on_world = waiting.communicator == trace::world_communicator;
  const auto progress = positions.communicators().find(waiting.communicator);
  if (progress == positions.communicators().end()) return;
  std::uint64_t known = 0;
  for (const auto& [entered, ranks] : progress->second.ranks_by_collectives_entered) {
    known += ranks.size();
    if (entered < waiting.sequence) stalled.missing.insert(stalled.missing.end(), ranks.begin(), ranks.end());
  }
  std::ranges::sort(stalled.missing);
  stalled.unknown = progress->second.members - std::min(known, progress->second.members);
}

/// Who waits for whom. A collective is a node of its own, which keeps the edges as few as the ranks.
using WaitGraph = std::vector<std::vector<std::size_t>>;

/// Depth first, with a stack of its own: a ring may hold every rank.
std::vector<std::vector<std::size_t>> disjoint_cycles(const WaitGraph& graph) {
  enum Mark : std::uint8_t { unseen, on_path, done };
  std::vector<Mark> marks(graph.size(), unseen);
  std::vector<std::size_t> edges_followed(graph.size());
  std::vector<std::vector<std::size_t>> cycles;
  std::vector<std::size_t> path;
  for (std::size_t start = 0; start < graph.size(); ++start) {
    if (marks[start] == unseen) path.push_back(start);
    while (!path.empty()) {
      const std::size_t node = path.back();
      marks[node] = on_path;
      if (edges_followed[node] == graph[node].size()) {
        marks[node] = done;
        path.pop_back();
        continue;
      }
      const std::size_t next = graph[node][edges_followed[node]++];
      if (marks[next] == unseen) path.push_back(next);
      if (marks[next] != on_path) continue;
      const auto first = std::ranges::find(path, next);
      for (const std::size_t member : cycles.emplace_back(first, path.end())) marks[member] = done;
      path.erase(first, path.end());
    }
  }
  return cycles;
}

/// Starts from all that wait for known peers, and takes out each that may be waiting for one outside them.
std::vector<std::int64_t> find_knot(const std::vector<Position>& all) {
  std::map<std::int64_t, bool> is_in_knot;
  std::unordered_map<std::int64_t, std::vector<std::int64_t>> waiters_for;
  for (const Position& position : all) {
    if (!has_waited(position) || (position.peer < 0 && position.possible_peers.empty())) continue;
    is_in_knot[position.rank] = true;
    if (position.peer >= 0) waiters_for[position.peer].push_back(position.rank);
    for (const std::int32_t peer : position.possible_peers) waiters_for[peer].push_back(position.rank);
  }
  std::vector<std::int64_t> free_ranks;
  for (const auto& [peer, waiters] : waiters_for) {
    if (!is_in_knot.contains(peer)) free_ranks.push_back(peer);
  }
  while (!free_ranks.empty()) {
    const std::int64_t rank = free_ranks.back();
    free_ranks.pop_back();
    for (const std::int64_t waiter : waiters_for[rank]) {
      if (std::exchange(is_in_knot[waiter], false)) free_ranks.push_back(waiter);
    }
  }
  std::vector<std::int64_t> knot;
  for (const auto& [rank, is_in] : is_in_knot) {
    if (is_in) knot.push_back(rank);
  }
  return knot;
}

}  // namespace

bool StalledCollective::is_mismatched() const {
  std::string_view first;
  for (const auto& entry : ranks_by_routine) {
    std::string_view routine = entry.first;
    if (routine.starts_with("MPI_Wait")) continue;
    if (routine.ends_with("_c")) routine.remove_suffix(2);
    if (first.empty()) first = routine;
    if (routine != first) return true;
  }
  return false;
}

Hangs find_hangs(const Positions& positions) {
  const std::vector<Position>& all = positions.all();
  std::unordered_map<std::int64_t, std::size_t> nodes_of_ranks;
  for (std::size_t node = 0; node < all.size(); ++node) {
    if (has_waited(all[node])) nodes_of_ranks.emplace(all[node].rank, node);
  }
  WaitGraph graph(all.size());
  const auto add_edge = [&](std::size_t from, std::int64_t rank) {
    if (const auto to = nodes_of_ranks.find(rank); to != nodes_of_ranks.end()) graph[from].push_back(to->second);
  };

  Hangs hangs;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::size_t> numbers_of_collectives;
  for (std::size_t node = 0; node < all.size(); ++node) {
    const Position& position = all[node];
    if (!has_waited(position)) continue;
    if (position.sequence == 0 && !is_finalizing(position)) {
      add_edge(node, position.peer);
      continue;
    }
    const auto [entry, is_new] =
        numbers_of_collectives.try_emplace({position.communicator, position.sequence}, hangs.collectives.size());
    if (is_new) {
      find_missing(positions, position, hangs.collectives.emplace_back());
      graph.emplace_back();
      for (const std::int64_t rank : hangs.collectives.back().missing) add_edge(graph.size() - 1, rank);
    }
    StalledCollective& stalled = hangs.collectives[entry->second];
    stalled.ranks_by_routine[position.routine].push_back(position.rank);
    stalled.longest_s = std::max(stalled.longest_s, *position.since_s);
    graph[node].push_back(all.size() + entry->second);
  }
  std::erase_if(hangs.collectives, [](const StalledCollective& stalled) {
    return stalled.missing.empty() && stalled.unknown == 0 && !stalled.is_mismatched();
  });
  for (const std::vector<std::size_t>& nodes : disjoint_cycles(graph)) {
    std::vector<const Position*>& cycle = hangs.cycles.emplace_back();
    for (const std::size_t node : nodes) {
      if (node < all.size()) cycle.push_back(&all[node]);
    }
    std::ranges::rotate(cycle, std::ranges::min_element(cycle, {}, &Position::rank));
  }
  if (hangs.cycles.empty()) hangs.knot = find_knot(all);
  return hangs;
}

}  // namespace perfint::analyze
