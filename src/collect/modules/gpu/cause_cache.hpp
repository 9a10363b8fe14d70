#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

#include "collect/modules/gpu/gpu_module.hpp"

namespace perfint::collect {

/// The causes of the latest launches, by CUPTI's correlation id, until their records come. Any thread may use it, with
/// no lock. Nothing is ever taken out, since the launch of a graph has many records; the oldest of a set makes way.
class CauseCache {
 public:
  void put(std::uint32_t id, GpuCause cause) noexcept {
    const std::uint32_t packed = cause.blas_call << 16U | (cause.is_paused ? paused_bit : 0) | used_bit | cause.context;
    for (;;) {
      std::atomic<std::uint64_t>* chosen = nullptr;
      std::uint64_t replaced = 0;
      for (std::atomic<std::uint64_t>& way : sets_[set_of(id)]) {
        const std::uint64_t held = way.load(std::memory_order_relaxed);
        if (holds(held, id)) return;
        if (chosen && age(held, id) <= age(replaced, id)) continue;
        chosen = &way;
        replaced = held;
      }
      if (chosen->compare_exchange_weak(replaced, std::uint64_t{id} << 32 | packed, std::memory_order_relaxed)) return;
    }
  }

  std::optional<GpuCause> find(std::uint32_t id) const noexcept {
    for (const std::atomic<std::uint64_t>& way : sets_[set_of(id)]) {
      const std::uint64_t held = way.load(std::memory_order_relaxed);
      if (!holds(held, id)) continue;
      return GpuCause{static_cast<std::uint16_t>(held & (used_bit - 1)), static_cast<std::uint16_t>(held >> 16),
                      (held & paused_bit) != 0};
    }
    return std::nullopt;
  }

 private:
  static constexpr unsigned set_bits = 15;
  static constexpr std::uint32_t paused_bit = 1 << 15, used_bit = 1 << 14;

  /// Ids rise in strides, since every call of CUDA's takes one.
  static std::size_t set_of(std::uint32_t id) noexcept { return id * 0x9e3779b9U >> (32 - set_bits); }
  static bool holds(std::uint64_t held, std::uint32_t id) noexcept {
    return held >> 32 == id && (held & used_bit) != 0;
  }
  /// Ids wrap round, and another thread's may be a little ahead.
  static std::int64_t age(std::uint64_t held, std::uint32_t id) noexcept {
    return (held & used_bit) == 0 ? INT64_MAX : static_cast<std::int32_t>(id - static_cast<std::uint32_t>(held >> 32));
  }

  alignas(64) std::array<std::array<std::atomic<std::uint64_t>, 8>, 1 << set_bits> sets_{};
};

}  // namespace perfint::collect
