#pragma once

#include <cstdint>
#include <span>

namespace perfint::sampler {

inline constexpr std::size_t most_words = 48;

/// Calls a function of pointers, and returns the difference of two unfenced readings of the clock around it.
std::uint64_t timed_call(void* function, std::span<void* const> words);

std::uint64_t read_ticks();

/// The length of a call that took so many ticks, less what timing adds.
double seconds_of(std::uint64_t ticks);

}  // namespace perfint::sampler
