#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <ctime>

/// System calls, made directly: the C library's functions for them are wrapped, by perfint or by a sanitizer.
/// They may change errno.
namespace perfint::sigsafe {

/// The kernel's: bit N-1 stands for signal N.
using SignalMask = std::uint64_t;

constexpr SignalMask signal_bit(int signal) noexcept { return SignalMask{1} << (signal - 1); }

/// All but the two that the C library needs to reach every thread, for cancellation and setuid.
inline constexpr SignalMask all_signals = ~(signal_bit(32) | signal_bit(33));

/// Each returns the mask as it was.
SignalMask set_signal_mask(SignalMask mask) noexcept;
SignalMask block_signals(SignalMask mask) noexcept;
SignalMask unblock_signals(SignalMask mask) noexcept;

constexpr timespec to_timespec(std::uint64_t ns) noexcept {
  return {static_cast<time_t>(ns / 1'000'000'000), static_cast<long>(ns % 1'000'000'000)};
}

/// May return early. A timeout of 0 means none.
void wait_while_equal(const std::atomic<std::uint32_t>& word, std::uint32_t value,
                      std::uint64_t timeout_ns = 0) noexcept;
void wake_all(const std::atomic<std::uint32_t>& word) noexcept;

/// 0 if there is no such clock.
std::uint64_t read_clock_ns(clockid_t clock) noexcept;

/// Copies this process's own memory, and fails rather than faults where nothing is mapped.
bool read_guarded(std::uintptr_t from, void* to, std::size_t bytes) noexcept;

}  // namespace perfint::sigsafe
