#pragma once

#include <cstring>
#include <span>
#include <string_view>

#include "trace/symbols/elf_file.hpp"

namespace perfint::trace {

/// A view of .symtab or .dynsym; empty if the section is null.
class SymbolTable {
 public:
  SymbolTable(const ElfFile& file, const ElfFile::Section* section)
      : symbols_(ElfFile::contents<Elf64_Sym>(section)),
        names_(ElfFile::contents<char>(section != nullptr ? file.linked_to(*section) : nullptr)) {
    if (!names_.empty() && names_.back() != '\0') names_ = {};
  }

  std::span<const Elf64_Sym> symbols() const { return symbols_; }

  const char* raw_name(const Elf64_Sym& symbol) const {
    return symbol.st_name < names_.size() ? &names_[symbol.st_name] : "";
  }

  /// Without the version that .symtab may append, as in "cos@@GLIBC_2.2.5".
  std::string_view name(const Elf64_Sym& symbol) const {
    const char* raw = raw_name(symbol);
    return {raw, std::strcspn(raw, "@")};
  }

  /// Assembly routines often have no type.
  static bool defines_code(const Elf64_Sym& symbol) {
    const unsigned type = ELF64_ST_TYPE(symbol.st_info);
    return symbol.st_shndx != SHN_UNDEF && (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE);
  }

 private:
  std::span<const Elf64_Sym> symbols_;
  std::span<const char> names_;
};

}  // namespace perfint::trace
