#include "collect/sigsafe/system.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <climits>
#include <csignal>

namespace perfint::sigsafe {
namespace {

constexpr std::uint64_t second_ns = 1'000'000'000;

SignalMask change_mask(int how, SignalMask mask) noexcept {
  SignalMask before = 0;
  syscall(SYS_rt_sigprocmask, how, &mask, &before, sizeof mask);
  return before;
}

}  // namespace

SignalMask set_signal_mask(SignalMask mask) noexcept { return change_mask(SIG_SETMASK, mask); }
SignalMask block_signals(SignalMask mask) noexcept { return change_mask(SIG_BLOCK, mask); }
SignalMask unblock_signals(SignalMask mask) noexcept { return change_mask(SIG_UNBLOCK, mask); }

void wait_while_equal(const std::atomic<std::uint32_t>& word, std::uint32_t value, std::uint64_t timeout_ns) noexcept {
  const timespec timeout = to_timespec(timeout_ns);
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, timeout_ns > 0 ? &timeout : nullptr);
}

void wake_all(const std::atomic<std::uint32_t>& word) noexcept {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

std::uint64_t read_clock_ns(clockid_t clock) noexcept {
  timespec now{};
  syscall(SYS_clock_gettime, clock, &now);
  return static_cast<std::uint64_t>(now.tv_sec) * second_ns + static_cast<std::uint64_t>(now.tv_nsec);
}

bool read_guarded(std::uintptr_t from, void* to, std::size_t bytes) noexcept {
  const iovec local{to, bytes};
  const iovec remote{reinterpret_cast<void*>(from), bytes};
  // By thread, not by process: the main thread may have gone, and its address space with it.
  return syscall(SYS_process_vm_readv, syscall(SYS_gettid), &local, 1L, &remote, 1L, 0L) == static_cast<long>(bytes);
}

}  // namespace perfint::sigsafe
