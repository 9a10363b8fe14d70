#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

namespace perfint::sigsafe {

/// Hands records of any number of words from one thread's signal handler to one consumer. All-zero bytes are empty.
template <std::size_t Capacity>
class Ring {
  static_assert(std::atomic<std::uint64_t>::is_always_lock_free);

 public:
  /// False if there is no room.
  bool push(std::span<const std::uint64_t> record) noexcept {
    std::uint64_t head = head_.load(std::memory_order_relaxed);
    if (head - tail_.load(std::memory_order_acquire) + record.size() + 1 > Capacity) return false;
    words_[head++ % Capacity] = record.size();
    for (const std::uint64_t word : record) words_[head++ % Capacity] = word;
    head_.store(head, std::memory_order_release);
    return true;
  }

  /// Copies the oldest record, for which `into` must have room. False if there is none.
  bool pop(std::span<std::uint64_t> into) noexcept {
    std::uint64_t tail = tail_.load(std::memory_order_relaxed);
    if (tail == head_.load(std::memory_order_acquire)) return false;
    for (std::uint64_t& word : into.first(words_[tail++ % Capacity])) word = words_[tail++ % Capacity];
    tail_.store(tail, std::memory_order_release);
    return true;
  }

 private:
  std::atomic<std::uint64_t> head_{0}, tail_{0};
  std::array<std::uint64_t, Capacity> words_{};
};

}  // namespace perfint::sigsafe
