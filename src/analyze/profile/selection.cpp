#include "analyze/profile/selection.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/core.h>

#include "common/user_error.hpp"

namespace perfint::analyze {
namespace {

/// True if the text, less any spaces around it, is a number and nothing else.
template <class Number>
bool parse_whole_text(std::string_view text, Number& number) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

}  // namespace

NumberSet::NumberSet(std::vector<Range> ranges) {
  std::sort(ranges.begin(), ranges.end());
  for (const Range& range : ranges) {
    if (ranges_.empty() || range.first > ranges_.back().second + 1) ranges_.push_back(range);
    ranges_.back().second = std::max(ranges_.back().second, range.second);
  }
}

NumberSet NumberSet::parse(std::string_view text, std::string_view option) {
  std::vector<Range> ranges;
  for (std::size_t start = 0; start <= text.size();) {
    const std::string_view item = text.substr(start, text.find(',', start) - start);
    const std::size_t dash = item.find('-');
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    if (!parse_whole_text(item.substr(0, dash), first) || !parse_whole_text(item.substr(dash + 1), last) ||
        last < first) {
      throw UserError(fmt::format("{} cannot be '{}'", option, text), "give numbers and ranges, such as 0,4-7");
    }
    ranges.emplace_back(first, last);
    start += item.size() + 1;
  }
  return NumberSet(std::move(ranges));
}

NumberSet NumberSet::of(const std::vector<std::int64_t>& numbers) {
  std::vector<Range> ranges;
  ranges.reserve(numbers.size());
  for (const std::int64_t number : numbers) ranges.emplace_back(number, number);
  return NumberSet(std::move(ranges));
}

NumberSet NumberSet::between(std::int64_t first, std::int64_t last) {
  return last < first ? NumberSet() : NumberSet({{first, last}});
}

bool NumberSet::contains(std::int64_t number) const {
  const auto found =
      std::partition_point(ranges_.begin(), ranges_.end(), [&](Range range) { return range.second < number; });
  return found != ranges_.end() && found->first <= number;
}

std::uint64_t NumberSet::size() const {
  std::uint64_t count = 0;
  for (const auto& [first, last] : ranges_) count += last - first + 1;
  return count;
}

NumberSet NumberSet::without(const NumberSet& other) const {
  std::vector<Range> kept;
  for (auto [first, last] : ranges_) {
    for (const Range& removed : other.ranges_) {
      if (removed.second < first || removed.first > last) continue;
      if (removed.first > first) kept.emplace_back(first, removed.first - 1);
      first = removed.second + 1;
    }
    if (first <= last) kept.emplace_back(first, last);
  }
  return NumberSet(std::move(kept));
}

std::string NumberSet::text() const {
  constexpr std::size_t longest = 60;
  std::string text;
  for (const auto& [first, last] : ranges_) {
    if (!text.empty()) text += ',';
    if (text.size() > longest) return text + "...";
    text += first == last ? std::to_string(first) : fmt::format("{}-{}", first, last);
  }
  return text;
}

std::string NumberSet::text(std::string_view noun) const {
  return fmt::format("{}{} {}", noun, size() == 1 ? "" : "s", text());
}

TimeWindow TimeWindow::parse(std::string_view text) {
  TimeWindow window;
  const std::size_t colon = text.find(':');
  const auto read = [](std::string_view part, double& into) { return part.empty() || parse_whole_text(part, into); };
  const bool is_window = colon != std::string_view::npos && read(text.substr(0, colon), window.from_s) &&
                         read(text.substr(colon + 1), window.to_s) && window.from_s >= 0 && window.to_s > window.from_s;
  if (!is_window) {
    throw UserError(fmt::format("--time cannot be '{}'", text),
                    "give FROM:TO in seconds since the start, such as 2:5 or 2:");
  }
  return window;
}

std::string TimeWindow::text() const {
  return std::isinf(to_s) ? fmt::format("from {:g} s", from_s) : fmt::format("from {:g} to {:g} s", from_s, to_s);
}

std::string_view Selection::filter_beyond(Filters honoured) const {
  if (threads && !honoured.thread) return "--thread";
  if (!region.empty() && !honoured.region) return "--region";
  if (time && !honoured.time) return "--time";
  return {};
}

}  // namespace perfint::analyze
