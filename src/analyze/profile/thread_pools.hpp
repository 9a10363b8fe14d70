#pragma once

#include <optional>
#include <vector>

#include "analyze/profile/libraries.hpp"
#include "analyze/profile/profile.hpp"

namespace perfint::analyze {

enum class ThreadRole { main, openmp, blas, mpi, other };

/// By the library in which the thread started.
ThreadRole role_of_thread(const ChosenTrace& chosen, std::uint32_t row);

/// Tells where the threads of an OpenMP runtime or a BLAS library wait for each other, or for work. It goes by
/// libraries more than by functions, because distributions strip both.
class PoolWaits {
 public:
  /// The library whose waiting a stack is: openmp or blas, or else other.
  LibraryKind waiting_in(const Profile& profile, NodeId node);

 private:
  std::vector<std::optional<LibraryKind>> by_node_;
};

}  // namespace perfint::analyze
