#include "analyze/profile/function_times.hpp"

#include <algorithm>

#include "analyze/profile/libraries.hpp"
#include "analyze/profile/names.hpp"

namespace perfint::analyze {
namespace {

class TreeNamer {
 public:
  TreeNamer(const Profile& profile, Naming naming) : tree_(profile.tree()), code_(profile.code()), naming_(naming) {}

  std::vector<NamedNode> name() && {
    const std::vector<bool> has_time = paths_with_time();
    std::vector<std::uint32_t> named(tree_.nodes().size(), no_id);
    for (NodeId id = 0; id < named.size(); ++id) {
      if (!has_time[id]) continue;
      const CallNode& node = tree_[id];
      const std::uint32_t parent = node.parent == no_id ? no_id : named[node.parent];
      named[id] = tree_.leaf(id) != id && !naming_.inside ? parent : step(parent, id);
      NamedNode& into = nodes_[named[id]];
      into.self_s += node.self_s;
      into.total_s += node.self_s;
      into.mpi_s += tree_.is_in(id, trace::NodeKind::mpi_routine) ? node.self_s : 0;
      into.blocked_s += node.blocked_s;
      into.samples += node.samples;
    }
    for (std::size_t id = nodes_.size(); id-- > 0;) {
      const NamedNode& node = nodes_[id];
      if (node.parent == no_id) continue;
      nodes_[node.parent].total_s += node.total_s;
      nodes_[node.parent].mpi_s += node.mpi_s;
    }
    return std::move(nodes_);
  }

 private:
  std::vector<bool> paths_with_time() const {
    std::vector<bool> has_time(tree_.nodes().size());
    for (NodeId id = has_time.size(); id-- > 0;) {
      if (tree_[id].self_s > 0) has_time[id] = true;
      if (has_time[id] && tree_[id].parent != no_id) has_time[tree_[id].parent] = true;
    }
    return has_time;
  }

  std::uint32_t step(std::uint32_t parent, NodeId id) {
    const CallNode& node = tree_[id];
    std::string_view library;
    if (node.kind == trace::NodeKind::frame) library = code_.library(node.location);
    if (node.kind == trace::NodeKind::mpi_routine) library = "[MPI]";
    if (node.kind == trace::NodeKind::blas_routine) library = "[BLAS]";
    if (naming_.by_library && !library.empty()) {
      return parent != no_id && nodes_[parent].name == library ? parent : child({parent, library, library, node.kind});
    }
    if (node.kind != trace::NodeKind::frame || !naming_.inlined) {
      return child({parent, code_.name(tree_.name_id(id)), library, node.kind});
    }
    for (const SourcePlace& place : shown_frames(code_, node.location, naming_.accessors)) {
      parent = child({parent, place.function, library, node.kind, place.inlined});
    }
    return parent;
  }

  std::uint32_t child(NamedNode node) {
    const NameId name = code_.name_id(node.name);
    node.name = code_.name(name);
    const auto [id, is_new] = ids_.number(std::uint64_t{node.parent} << 32 | name, node.inlined ? 1 : 0);
    if (is_new) nodes_.push_back(node);
    return id;
  }

  const CallTree& tree_;
  const Code& code_;
  Naming naming_;
  std::vector<NamedNode> nodes_;
  Numbering ids_;
};

}  // namespace

std::vector<SourcePlace> shown_frames(const Code& code, LocationId location, bool accessors) {
  // The C library's lines, and what it inlines, mean nothing to its users.
  if (!accessors && library_kind(code.library(location)) == LibraryKind::c_library) return {{code.function(location)}};
  const std::vector<SourcePlace>& frames = code.frames(location);
  std::vector<SourcePlace> shown{frames.back()};
  for (auto frame = frames.rbegin() + 1; frame != frames.rend(); ++frame) {
    const auto holder = std::find_if(shown.begin(), shown.end(),
                                     [&](const SourcePlace& outer) { return outer.function == frame->function; });
    if (holder != shown.end()) {  // a lambda, which bears its holder's name, called back through a helper
      *holder = {holder->function, frame->file, frame->line, holder->inlined};
      shown.erase(holder + 1, shown.end());
    } else if (!accessors && is_accessor(frame->function) && !is_standard_helper(frame->function)) {
      break;
    } else if (accessors || !is_standard_helper(frame->function)) {
      shown.push_back(*frame);
    }
  }
  return shown;
}

std::vector<NamedNode> named_tree(const Profile& profile, Naming naming) { return TreeNamer(profile, naming).name(); }

std::vector<NamedNode> function_times(const Profile& profile, Naming naming) {
  const std::vector<NamedNode> tree = named_tree(profile, naming);
  std::vector<NamedNode> functions;
  std::vector<std::uint32_t> function_of;
  function_of.reserve(tree.size());
  Numbering ids;
  for (const NamedNode& node : tree) {
    const auto [id, is_new] = ids.number(profile.code().name_id(node.name), node.inlined ? 1 : 0);
    if (is_new) functions.push_back({no_id, node.name, node.library, node.kind, node.inlined});
    function_of.push_back(id);
    NamedNode& function = functions[id];
    function.self_s += node.self_s;
    function.blocked_s += node.blocked_s;
    function.samples += node.samples;
    std::uint32_t above = node.parent;
    while (above != no_id && function_of[above] != id) above = tree[above].parent;
    if (above != no_id) continue;
    function.total_s += node.total_s;
    function.mpi_s += node.mpi_s;
  }
  std::sort(functions.begin(), functions.end(), [](const NamedNode& a, const NamedNode& b) {
    return std::tie(b.self_s, b.total_s, a.name) < std::tie(a.self_s, a.total_s, b.name);
  });
  return functions;
}

}  // namespace perfint::analyze
