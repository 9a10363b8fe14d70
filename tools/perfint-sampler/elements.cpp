#include "elements.hpp"

#include <algorithm>
#include <cstring>
#include <random>

namespace perfint::sampler {

std::int64_t read_integer(const void* address, Element element) {
  return with_type_of(element, [&](auto value) {
    std::memcpy(&value, address, sizeof value);
    return static_cast<std::int64_t>(value);
  });
}

void fill_randomly(std::span<std::byte> memory, Element element, std::int64_t integer_limit) {
  // The same numbers in every run, so that libraries are compared on the same input.
  thread_local std::linear_congruential_engine<std::uint64_t, 6364136223846793005, 1442695040888963407, 0> random;
  const double limit =
      element == Element::byte ? 255 : static_cast<double>(std::min<std::int64_t>(integer_limit, INT32_MAX));
  with_type_of(element, [&]<class Number>(Number value) {
    const double scale = (std::is_integral_v<Number> ? limit : 1) * 0x1p-53;
    for (std::size_t offset = 0; offset + sizeof value <= memory.size(); offset += sizeof value) {
      value = static_cast<Number>(static_cast<double>(random() >> 11) * scale);
      std::memcpy(memory.data() + offset, &value, sizeof value);
    }
  });
}

}  // namespace perfint::sampler
