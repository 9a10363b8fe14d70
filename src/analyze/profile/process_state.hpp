#pragma once

#include <string_view>

#include "trace/trace.hpp"

namespace perfint::analyze {

enum class ProcessState { running, finished, stopped };

/// A process has stopped if its next record is overdue, or if it ran on this host and is gone.
ProcessState state_of(const trace::Trace& trace);
std::string_view name_of(ProcessState state);

/// From a moment in the process's life until now.
double seconds_since(const trace::Process& process, std::uint64_t moment_ns);

}  // namespace perfint::analyze
