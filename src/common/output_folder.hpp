#pragma once

#include <cstdlib>
#include <filesystem>

#include "common/variables.hpp"

namespace perfint {

/// Where runs are recorded, and so where a program that is given no path looks for them.
inline std::filesystem::path output_folder() {
  const char* chosen = std::getenv(variables::output.name);
  return chosen != nullptr && *chosen != '\0' ? chosen : variables::output.default_value;
}

}  // namespace perfint
