#pragma once

#include <string>
#include <string_view>

#include <gmock/gmock.h>

#include "common/user_error.hpp"
#include "trace_builder/trace_builder.hpp"

namespace perfint::analyze {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::nanoseconds;
using ::testing::Not;
using testing::profile_of;
using testing::report_on;
using ::testing::StartsWith;
using testing::TraceBuilder;

/// Times pass through nanoseconds and back.
inline constexpr double rounding = 1e-6;

inline double number_at(const Table& table, const Cell& row, std::string_view column) {
  return table.at(row, column).number().value();
}

inline std::vector<std::string> column_texts(const Table& table, std::string_view column) {
  std::vector<std::string> texts;
  texts.reserve(table.rows.size());
  for (const Row& row : table.rows)
    texts.push_back(std::string(row.depth, '.') + to_text(table.at(row, column), Unit::id));
  return texts;
}

inline Cell::List list_in(const Document& document, std::string_view key) {
  return std::get<Cell::List>(document.scalar(key).value());
}

/// The message and hint of the UserError that `attempt` throws.
template <class Attempt>
std::string complaint_of(Attempt attempt) {
  try {
    attempt();
  } catch (const UserError& error) {
    return std::string(error.what()) + "; " + error.hint();
  }
  return "no complaint";
}

}  // namespace perfint::analyze
