#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cctype>

#include "support/job.hpp"

namespace perfint::testing {

/// A program of tests/programs/sampling with its arguments.
inline Words sampling_case(Words words) {
  words[0] = program("sampling/" + words[0]);
  return words;
}

/// Names a parameterised test after its command.
inline std::string name_of_case(const ::testing::TestParamInfo<Words>& info) {
  std::string name;
  for (const std::string& word : info.param) name += (name.empty() ? "" : "_") + word;
  std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
}

inline Json functions_of(const Job& job, const Words& options = {}) {
  return job.report(Words{"functions", "--fold-inlined"} + options);
}

inline double function_value(const Json& report, const std::string& function, const std::string& column) {
  return row_with(report.at("functions"), "function", function).at(column);
}

inline bool has_function(const Json& report, const std::string& function) {
  return std::ranges::any_of(report.at("functions"), [&](const Json& row) { return row.at("function") == function; });
}

inline auto HasNote(const std::string& part) {
  return ::testing::ResultOf([](const Json& report) { return report.at("notes").dump(); }, ::testing::HasSubstr(part));
}

inline long lines_in(const std::string& text) { return std::ranges::count(text, '\n'); }

}  // namespace perfint::testing
