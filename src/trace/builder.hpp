#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>

#include "trace/trace.hpp"

namespace perfint::trace {

/// Makes up a valid trace, for tests and generators: a finished process with one thread and one module, whose names
/// and lines are not looked for in any binary.
class TraceBuilder {
 public:
  /// Rank -1 is a process without MPI.
  explicit TraceBuilder(std::int32_t rank = -1, std::int32_t ranks = 0);

  Trace& trace() { return trace_; }
  Process& process() { return trace_.rows<Process>().front(); }

  /// Equal strings get equal Text, as in a recorded trace.
  Text text(std::string_view text);

  /// The one location of a function, in module 0.
  std::uint32_t location(std::string_view function);

  /// The node at the end of a path such as "main;solve;MPI_Send". A name that starts with "MPI_" is an MPI routine.
  std::uint32_t node(std::string_view path);

  /// Adds CPU time at the end of the path on the main thread, at 100 samples a second, and lengthens the run by it.
  TraceBuilder& spend(std::string_view path, std::uint64_t time_ns);

 private:
  Trace trace_;
  std::map<std::string, Text, std::less<>> texts_;
  std::map<Text, std::uint32_t> locations_;
  std::map<std::tuple<std::uint32_t, Text>, std::uint32_t> nodes_;
};

}  // namespace perfint::trace
