#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <iterator>
#include <string_view>

namespace perfint {

/// Insertions, deletions and substitutions that turn one word into the other, ignoring case. Needs no C++ runtime.
constexpr std::size_t edit_distance(std::string_view from, std::string_view to) noexcept {
  constexpr std::size_t longest = 63;
  if (to.size() > longest) return std::max(from.size(), to.size());
  const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; };
  std::array<std::size_t, longest + 1> row{};
  for (std::size_t j = 0; j <= to.size(); ++j) row[j] = j;
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t substituted = diagonal + (lower(letter) == lower(to[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({substituted, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row[to.size()];
}

/// The candidate that `word` most likely misspells, or an empty view if none is close.
template <class Words>
constexpr std::string_view closest_word(std::string_view word, const Words& candidates) noexcept {
  std::string_view best;
  std::size_t best_distance = std::min<std::size_t>(3, word.size() / 3 + 1) + 1;
  for (const std::string_view candidate : candidates) {
    const std::size_t distance = edit_distance(word, candidate);
    if (distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

}  // namespace perfint
