#pragma once

#include <cstdint>

#include "trace/rows/process.hpp"

/// The process over time, in buckets that merge in pairs as it ages. All of it needs the lock.
namespace perfint::collect {

using TimelineColumn = std::uint64_t trace::TimelineBucket::*;

/// Spreads an amount evenly over the time between two moments.
void add_to_timeline(TimelineColumn column, std::uint64_t amount, std::uint64_t from_ns, std::uint64_t to_ns);

/// For the flusher: adds what the process has used since the last call.
void watch_resources();

/// For a flusher that starts, since its own input and output are left out.
void restart_resource_watch();

}  // namespace perfint::collect
