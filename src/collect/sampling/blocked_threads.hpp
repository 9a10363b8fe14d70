#pragma once

#include <cstdint>

#include "collect/thread_state.hpp"

/// Stack samples of threads that wait, taken from outside so that no signal breaks the wait.
namespace perfint::collect {

/// What the last look at a thread found.
struct LastLook {
  std::uint64_t moment_ns;
  std::uint64_t cpu_ns;
  std::uint32_t node;
  bool was_blocked;
};

enum class Look { running, newly_blocked, still_blocked };

/// For the flusher, with the lock held. If the thread is blocked, a sample there gets the time since the last look.
Look look_at_thread(ThreadState& thread, LastLook& last);

}  // namespace perfint::collect
