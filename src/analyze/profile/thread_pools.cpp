#include "analyze/profile/thread_pools.hpp"

#include "analyze/profile/chosen_trace.hpp"

namespace perfint::analyze {
namespace {

LibraryKind library_at(const Profile& profile, NodeId node) {
  if (node == no_id || profile.tree()[node].kind != trace::NodeKind::frame) return LibraryKind::other;
  return library_kind(profile.code().library(profile.tree()[node].location));
}

/// The nearest node at or above this one that is not the C library's.
NodeId above_c_library(const Profile& profile, NodeId node) {
  while (library_at(profile, node) == LibraryKind::c_library) node = profile.tree()[node].parent;
  return node;
}

bool is_waiting_function(std::string_view name) {
  return name == "sched_yield" || name.starts_with("pthread_cond_") || name == "blas_thread_server" ||
         name.starts_with("exec_blas") || name.starts_with("bli_thrcomm_barrier");
}

LibraryKind pool_waiting_at(const Profile& profile, NodeId leaf) {
  const NodeId node = above_c_library(profile, leaf);
  const LibraryKind library = library_at(profile, node);
  if (library == LibraryKind::openmp) return library;
  if (library != LibraryKind::blas) return LibraryKind::other;
  // A worker's outermost function only waits for work and hands it on.
  if (above_c_library(profile, profile.tree()[node].parent) == no_id) return library;
  for (NodeId inner = leaf; inner != profile.tree()[node].parent; inner = profile.tree()[inner].parent) {
    if (is_waiting_function(profile.code().name(profile.tree().name_id(inner)))) return library;
  }
  return LibraryKind::other;
}

}  // namespace

ThreadRole role_of_thread(const ChosenTrace& chosen, std::uint32_t row) {
  if (row == 0) return ThreadRole::main;
  const LocationId start = chosen.location(chosen.trace().rows<trace::Thread>()[row].start_location);
  const LibraryKind kind = library_kind(chosen.profile().code().library(start));
  if (kind == LibraryKind::openmp) return ThreadRole::openmp;
  if (kind == LibraryKind::blas) return ThreadRole::blas;
  return kind == LibraryKind::mpi ? ThreadRole::mpi : ThreadRole::other;
}

LibraryKind PoolWaits::waiting_in(const Profile& profile, NodeId node) {
  if (node >= by_node_.size()) by_node_.resize(profile.tree().nodes().size());
  if (!by_node_[node]) by_node_[node] = pool_waiting_at(profile, node);
  return *by_node_[node];
}

}  // namespace perfint::analyze
