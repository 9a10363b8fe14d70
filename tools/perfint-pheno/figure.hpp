#pragma once

#include <optional>
#include <string>
#include <utility>

namespace perfint::pheno {

/// A number, or why there is none. Arithmetic passes the first reason on.
struct Figure {
  std::optional<double> value;
  std::string reason;

  Figure() = default;
  Figure(double number) : value(number) {}
  Figure(std::optional<double> number, std::string reason_if_none)
      : value(number), reason(number ? "" : std::move(reason_if_none)) {}
  static Figure missing(std::string reason) { return {std::nullopt, std::move(reason)}; }

  friend Figure operator+(const Figure& left, const Figure& right) {
    return !left.value ? left : !right.value ? right : *left.value + *right.value;
  }
  friend Figure operator*(const Figure& left, const Figure& right) {
    return !left.value ? left : !right.value ? right : *left.value * *right.value;
  }
  friend Figure operator/(const Figure& left, const Figure& right) {
    if (left.value && right.value == 0.0) return missing("a time or a count that it is divided by is 0");
    return !left.value ? left : !right.value ? right : *left.value / *right.value;
  }
};

}  // namespace perfint::pheno
