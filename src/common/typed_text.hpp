#pragma once

#include <string>
#include <string_view>

namespace perfint {

/// Without what editors and web pages add unseen: a byte order mark goes, and no-break spaces become spaces.
inline std::string as_it_looks(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF", no_break_space = "\xC2\xA0";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  std::string plain;
  for (std::size_t at = 0; (at = text.find(no_break_space)) != std::string_view::npos;) {
    plain.append(text.substr(0, at)).push_back(' ');
    text.remove_prefix(at + no_break_space.size());
  }
  return plain.append(text);
}

}  // namespace perfint
