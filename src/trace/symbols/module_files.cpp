#include "trace/symbols/module_files.hpp"

#include <elfutils/libdwelf.h>
#include <zlib.h>

#include <filesystem>

#include <fmt/core.h>

namespace perfint::trace {
namespace {

constexpr const char* system_debug_folder = "/usr/lib/debug";

std::unique_ptr<ElfFile> debug_file_by_build_id(const std::string& build_id) {
  if (build_id.size() < 3) return nullptr;
  auto file = ElfFile::open(
      fmt::format("{}/.build-id/{}/{}.debug", system_debug_folder, build_id.substr(0, 2), build_id.substr(2)));
  return file && file->build_id() == build_id ? std::move(file) : nullptr;
}

GElf_Word crc_of(const ElfFile& file) {
  std::size_t bytes = 0;
  const char* image = elf_rawfile(file.elf(), &bytes);
  return crc32_z(0, reinterpret_cast<const Bytef*>(image), bytes);
}

std::unique_ptr<ElfFile> debug_file_by_link(const ElfFile& binary, const std::filesystem::path& path) {
  GElf_Word crc = 0;
  const char* name = dwelf_elf_gnu_debuglink(binary.elf(), &crc);
  if (name == nullptr) return nullptr;
  std::error_code ignored;
  const std::filesystem::path folder = std::filesystem::canonical(path, ignored).parent_path();
  const std::string build_id = binary.build_id();
  for (const auto& place : {folder, folder / ".debug", system_debug_folder / folder.relative_path()}) {
    if (std::filesystem::equivalent(place / name, path, ignored)) continue;
    auto file = ElfFile::open(place / name);
    if (file && (build_id.empty() ? crc_of(*file) == crc : file->build_id() == build_id)) return file;
  }
  return nullptr;
}

}  // namespace

ModuleFiles find_module_files(const std::string& path, const std::string& identity, std::string_view wanted_section) {
  ModuleFiles files{ElfFile::open(path)};
  if (files.binary && files.binary->build_id() != identity && files.binary->identity() != identity) {
    files = {.rebuilt = true};
  }
  if (files.binary && files.binary->section(wanted_section) != nullptr) return files;
  files.debug = debug_file_by_build_id(identity);
  if (!files.debug && files.binary) files.debug = debug_file_by_link(*files.binary, path);
  return files;
}

std::string absent_module_note(std::string_view path, bool rebuilt, std::string_view what) {
  const char* fault = !rebuilt            ? "is missing or unreadable"
                      : path == vdso_path ? "is of another kernel here"
                                          : "has been rebuilt since it ran";
  return fmt::format("{} {}, so its {} are unknown", path, fault, what);
}

}  // namespace perfint::trace
