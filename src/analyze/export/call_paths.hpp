#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "analyze/profile/function_times.hpp"

namespace perfint::analyze {

struct PathFunction {
  std::string_view name;
  std::string_view library;
  trace::NodeKind kind = trace::NodeKind::frame;
  bool inlined = false;
  bool in_program = false;
};

/// A function on one call path, and the line that it had reached.
struct PathStep {
  std::uint32_t parent = no_id;
  std::uint32_t function = 0;
  std::string_view file;   ///< empty if unknown
  std::uint32_t line = 0;  ///< 0 if unknown
  double self_s = 0;
  double total_s = 0;
  double blocked_s = 0;  ///< part of self_s
  std::uint64_t samples = 0;
};

/// The paths of named_tree, for those who must also know the lines along them, or the path of a single sample.
class CallPaths {
 public:
  enum Detail { by_function, by_line };
  CallPaths(const Profile& profile, Naming naming, Detail detail);

  const std::vector<PathFunction>& functions() const { return functions_; }
  /// A parent comes before its children.
  const std::vector<PathStep>& steps() const { return steps_; }
  const PathFunction& function_at(std::uint32_t step) const { return functions_[steps_[step].function]; }
  /// Where the time that ended at a node is shown; no_id for a node with no time at or beneath it.
  std::uint32_t step_of(NodeId node) const { return step_of_[node]; }

 private:
  std::uint32_t add_node(std::uint32_t parent, NodeId node);
  std::uint32_t add_step(std::uint32_t parent, const PathFunction& function, const SourcePlace& place = {});

  const Profile& profile_;
  Naming naming_;
  Detail detail_;
  std::vector<PathFunction> functions_;
  std::vector<PathStep> steps_;
  std::vector<std::uint32_t> step_of_;
  Numbering function_ids_;
  Numbering place_ids_;
  Numbering step_ids_;
};

}  // namespace perfint::analyze
