#pragma once

#include <string_view>
#include <vector>

#include "trace/trace.hpp"

namespace perfint::trace {

/// Adds strings to a trace, each only once, so that equal strings get equal Text.
class TextPool {
 public:
  explicit TextPool(Trace& trace) : trace_(trace) {}

  /// `text` must not point into the trace.
  Text add(std::string_view text);

 private:
  struct Entry {
    std::uint32_t hash = 0;
    Text text = Text::empty;
  };
  void grow();

  Trace& trace_;
  std::vector<Entry> entries_ = std::vector<Entry>(2048);
  std::size_t used_ = 0;
};

/// A column is as wide as its longest string, so a function's name is cut to this length. It is also the longest that
/// abi::__cxa_demangle accepts.
inline constexpr std::size_t longest_function_name = 1024;

/// The name itself, or its start and a hash that keeps it apart from others that start alike.
std::string bounded_function_name(std::string_view name);

}  // namespace perfint::trace
