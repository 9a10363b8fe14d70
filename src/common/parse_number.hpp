#pragma once

#include <charconv>
#include <cmath>
#include <optional>
#include <string_view>

namespace perfint {

/// Nothing unless all of the text is one finite number that the type can hold.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(number)) return std::nullopt;
  return number;
}

}  // namespace perfint
