#include "words.hpp"

#include <strings.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "common/parse_number.hpp"

namespace perfint::pheno {

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    pieces.push_back(trimmed(text.substr(start, end - start)));
    start = end + 1;
  }
  return pieces;
}

std::string number_text(double number) {
  const bool is_whole = number == std::floor(number) && std::abs(number) < 0x1p63;
  return is_whole ? fmt::format("{:.0f}", number) : fmt::format("{}", number);
}

std::optional<double> to_quantity(std::string_view text, std::string_view unit) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789.eE+-"), text.size());
  const std::optional<double> number = parse_number<double>(text.substr(0, digits));
  if (!number) return std::nullopt;
  const std::string written = trimmed(text.substr(digits));
  for (const auto& [prefix, factor] : {std::pair{"", 1.0},
                                       {"k", 1e3},
                                       {"M", 1e6},
                                       {"G", 1e9},
                                       {"T", 1e12},
                                       {"Ki", 0x1p10},
                                       {"Mi", 0x1p20},
                                       {"Gi", 0x1p30}}) {
    if (strcasecmp(written.c_str(), (prefix + std::string(unit)).c_str()) == 0) return *number * factor;
  }
  return std::nullopt;
}

}  // namespace perfint::pheno
