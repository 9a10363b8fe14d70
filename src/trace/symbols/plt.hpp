#pragma once

#include <cstdint>
#include <string_view>

#include "trace/symbols/elf_file.hpp"

namespace perfint::trace {

/// The function that the PLT stub at this address jumps to. Empty if it is not in a stub. For x86-64 and AArch64.
std::string_view plt_target(const ElfFile& file, std::uint64_t address);

}  // namespace perfint::trace
