#pragma once

#include <cstdint>
#include <limits>

namespace perfint::kernels {

/// Whether a library's integers have 64 bits, given its ddot_. To such a library this n is negative; any other sees
/// its low half, which is 1.
inline bool has_wide_integers(void* ddot) noexcept {
  using Dot = double (*)(const std::int64_t*, const double*, const std::int64_t*, const double*, const std::int64_t*);
  const std::int64_t n = std::numeric_limits<std::int64_t>::min() + 1, increment = 1;
  const double one = 1;
  return reinterpret_cast<Dot>(ddot)(&n, &one, &increment, &one, &increment) == 0;
}

}  // namespace perfint::kernels
