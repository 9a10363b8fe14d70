#pragma once

#include <string>
#include <string_view>

namespace perfint::analyze {

/// In quotes, as JSON. Bytes that are not UTF-8 are replaced.
std::string json_string(std::string_view text);

}  // namespace perfint::analyze
