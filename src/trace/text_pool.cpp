#include "trace/text_pool.hpp"

#include <fmt/core.h>

#include "trace/journal_format.hpp"

namespace perfint::trace {

Text TextPool::add(std::string_view text) {
  if (text.empty()) return Text::empty;
  if (2 * used_ >= entries_.size()) grow();
  const auto hash = static_cast<std::uint32_t>(std::hash<std::string_view>{}(text));
  for (std::size_t at = hash;; ++at) {
    Entry& entry = entries_[at & (entries_.size() - 1)];
    if (entry.text == Text::empty) {
      entry = {hash, trace_.add_text(text)};
      ++used_;
      return entry.text;
    }
    if (entry.hash == hash && trace_.text(entry.text) == text) return entry.text;
  }
}

void TextPool::grow() {
  std::vector<Entry> larger(4 * entries_.size());
  const std::size_t mask = larger.size() - 1;
  for (const Entry& entry : entries_) {
    if (entry.text == Text::empty) continue;
    std::size_t at = entry.hash & mask;
    while (larger[at].text != Text::empty) at = (at + 1) & mask;
    larger[at] = entry;
  }
  entries_ = std::move(larger);
}

std::string bounded_function_name(std::string_view name) {
  if (name.size() <= longest_function_name) return std::string(name);
  const std::string ending = fmt::format("...{:016x}", journal::checksum(std::as_bytes(std::span(name))));
  return std::string(name.substr(0, longest_function_name - ending.size())) + ending;
}

}  // namespace perfint::trace
