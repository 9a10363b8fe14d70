#pragma once

#include <filesystem>

namespace perfint {

/// The folder that holds bin/, lib/ and share/perfint/, for a program that runs from its bin/.
inline std::filesystem::path install_prefix() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

}  // namespace perfint
