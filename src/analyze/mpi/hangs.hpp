#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "analyze/mpi/positions.hpp"

namespace perfint::analyze {

/// Ranks' last records are of different moments, so a shorter call says nothing of who holds up whom.
inline constexpr double shortest_telling_wait_s = 1;

/// A collective that ranks have been in for a while. MPI_Finalize is one too.
struct StalledCollective {
  std::map<std::string_view, std::vector<std::int64_t>> ranks_by_routine;
  std::vector<std::int64_t> missing;  ///< members that have not entered it
  std::uint64_t unknown = 0;          ///< members of which no trace tells
  double longest_s = 0;
  bool is_on_world = false;

  /// Whether the ranks have called different collectives, where MPI needs the same.
  bool is_mismatched() const;
};

struct Hangs {
  std::vector<StalledCollective> collectives;
  /// Each rank waits for the next, and the last for the first. No rank is in two.
  std::vector<std::vector<const Position*>> cycles;
  /// The ranks that wait for none but each other. It shows a deadlock where calls wait for several peers, and so
  /// no one cycle can be named.
  std::vector<std::int64_t> knot;
};

Hangs find_hangs(const Positions& positions);

}  // namespace perfint::analyze
