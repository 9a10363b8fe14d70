#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>

#include "trace/trace.hpp"

namespace perfint::trace {

/// A journal, a trace or a merged file, open for reading. Everything here throws UserError.
class TraceFile {
 public:
  struct Reading {
    Trace trace;
    bool skipped;  ///< then the trace has only its Process row
  };

  explicit TraceFile(const std::filesystem::path& path);
  TraceFile(const TraceFile&) = delete;
  TraceFile& operator=(const TraceFile&) = delete;
  ~TraceFile();

  bool is_journal() const;
  bool is_merged() const;
  std::size_t processes() const;

  /// Each process may be read once. An empty `wanted` wants all. Tables that are `needless` may be left empty.
  Reading read(std::size_t process, const std::function<bool(const Trace&)>& wanted = {},
               const TableNames& needless = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace perfint::trace
