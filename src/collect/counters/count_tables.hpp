#pragma once

#include <cstdint>
#include <span>

#include "collect/counters/thread_counters.hpp"

/// Moves counts into the trace's tables. All of this needs the lock.
namespace perfint::collect {

void harvest_thread_counts(const ThreadState& thread, ThreadCounters& counters) noexcept;
void harvest_context_counts(const ThreadState& thread, ThreadCounters& counters) noexcept;

/// Both take values from CounterReader::take_unsampled.
void add_counts_to_node(const trace::Sample& sample, std::span<const std::uint64_t> values) noexcept;
void add_counts_to_timeline(std::span<const std::uint64_t> values) noexcept;

/// Merges buckets until they are as wide as the process's, and reach to the present.
void widen_count_buckets() noexcept;

}  // namespace perfint::collect
