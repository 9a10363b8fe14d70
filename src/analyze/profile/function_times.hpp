#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "analyze/profile/profile.hpp"

namespace perfint::analyze {

/// How call paths are named.
struct Naming {
  bool inlined = false;     ///< inlined functions get steps of their own, which takes debug information
  bool inside = false;      ///< go on beneath MPI and BLAS routines
  bool by_library = false;  ///< libraries in place of functions
  bool accessors = false;   ///< with `inlined`: accessors and the standard library's helpers too
};

/// One call path, name by name.
struct NamedNode {
  std::uint32_t parent = no_id;
  std::string_view name;
  std::string_view library;
  trace::NodeKind kind = trace::NodeKind::frame;
  bool inlined = false;
  double self_s = 0;
  double total_s = 0;
  double mpi_s = 0;           ///< in MPI at or beneath it
  double blocked_s = 0;       ///< part of self_s
  std::uint64_t samples = 0;  ///< behind self_s
};

/// The functions at a location that deserve a row, outermost first, each with the line that it had reached.
std::vector<SourcePlace> shown_frames(const Code& code, LocationId location, bool accessors);

/// The paths that have time, each parent before its children. Tree views and exports start from this.
std::vector<NamedNode> named_tree(const Profile& profile, Naming naming = {});

/// The same summed by name, by falling self time, with recursion counted once. `parent` has no meaning here.
std::vector<NamedNode> function_times(const Profile& profile, Naming naming = {});

}  // namespace perfint::analyze
