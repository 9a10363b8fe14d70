#include "timed_call.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <numeric>
#include <utility>

#include "arch/arch.hpp"

namespace perfint::sampler {
namespace {

/// A few arguments too many do no harm, but each costs a cycle.
template <std::size_t... Index>
std::uint64_t timed_with(void* function, std::span<void* const> words, std::index_sequence<Index...> /*count*/) {
  void* padded[sizeof...(Index)] = {};
  std::copy(words.begin(), words.end(), padded);
  const auto routine = reinterpret_cast<void (*)(std::conditional_t<Index == 0, void*, void*>...)>(function);
  const std::uint64_t start = arch::ticks();
  routine(padded[Index]...);
  return arch::ticks() - start;
}

double measure_seconds_per_tick() {
  using Clock = std::chrono::steady_clock;
  // The median of a few, since the thread may lose its core between the two clocks.
  std::array<double, 5> rates{};
  for (double& rate : rates) {
    const auto start = Clock::now();
    const std::uint64_t start_ticks = arch::ticks();
    auto end = start;
    while (end - start < std::chrono::milliseconds(1)) end = Clock::now();
    rate = std::chrono::duration<double>(end - start).count() / static_cast<double>(arch::ticks() - start_ticks);
  }
  std::sort(rates.begin(), rates.end());
  return rates[rates.size() / 2];
}

double measure_ticks_of_nothing() {
  std::array<std::uint64_t, 256> ticks{};
  for (std::uint64_t& one : ticks) one = timed_call(reinterpret_cast<void*>(+[] {}), {});
  std::sort(ticks.begin(), ticks.end());
  constexpr std::size_t undisturbed = 192;
  return std::accumulate(ticks.begin(), ticks.begin() + undisturbed, 0.0) / undisturbed;
}

}  // namespace

std::uint64_t timed_call(void* function, std::span<void* const> words) {
  if (words.size() <= 6) return timed_with(function, words, std::make_index_sequence<6>{});
  if (words.size() <= 16) return timed_with(function, words, std::make_index_sequence<16>{});
  return timed_with(function, words, std::make_index_sequence<most_words>{});
}

std::uint64_t read_ticks() { return arch::ticks(); }

double seconds_of(std::uint64_t ticks) {
  static const double seconds_per_tick = measure_seconds_per_tick();
  static const double ticks_of_nothing = measure_ticks_of_nothing();
  return std::max(static_cast<double>(ticks) - ticks_of_nothing, 0.0) * seconds_per_tick;
}

}  // namespace perfint::sampler
