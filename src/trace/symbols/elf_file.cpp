#include "trace/symbols/elf_file.hpp"

#include <elfutils/libdwelf.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include <fmt/core.h>

namespace perfint::trace {
namespace {

std::vector<char> copy_of_own_vdso() {
  const auto* image = reinterpret_cast<const char*>(getauxval(AT_SYSINFO_EHDR));
  if (image == nullptr) return {};
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(image);
  return {image, image + header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr)};
}

}  // namespace

std::unique_ptr<ElfFile> ElfFile::open(const std::string& path) {
  elf_version(EV_CURRENT);
  std::unique_ptr<ElfFile> opened(new ElfFile);
  if (path == vdso_path) {
    opened->vdso_ = copy_of_own_vdso();
    opened->elf_ = elf_memory(opened->vdso_.data(), opened->vdso_.size());
  } else {
    opened->file_ = Descriptor::for_reading(path.c_str());
    struct stat status{};
    if (!opened->file_ || fstat(opened->file_.number(), &status) != 0 || !S_ISREG(status.st_mode)) return nullptr;
    opened->bytes_ = status.st_size;
    opened->modified_unix_ns_ = status.st_mtim.tv_sec * 1'000'000'000ULL + status.st_mtim.tv_nsec;
    opened->elf_ = elf_begin(opened->file_.number(), ELF_C_READ_MMAP, nullptr);
  }
  Elf* const elf = opened->elf_;
  std::size_t names = 0;
  if (elf == nullptr || gelf_getclass(elf) != ELFCLASS64 || elf_getshdrstrndx(elf, &names) != 0) return nullptr;

  for (Elf_Scn* handle = elf_nextscn(elf, nullptr); handle != nullptr; handle = elf_nextscn(elf, handle)) {
    Section section{handle};
    if (gelf_getshdr(handle, &section.header) == nullptr) return nullptr;
    if (const char* name = elf_strptr(elf, names, section.header.sh_name)) section.name = name;
    opened->sections_.push_back(section);
  }
  // All is mapped, and a process may have more modules than we may have descriptors.
  if (opened->file_ && elf_cntl(elf, ELF_C_FDREAD) == 0) opened->file_.close();
  return opened;
}

const ElfFile::Section* ElfFile::section(std::string_view name) const {
  for (const Section& section : sections_) {
    if (section.name == name && section.header.sh_type != SHT_NOBITS) return &section;
  }
  return nullptr;
}

const ElfFile::Section* ElfFile::linked_to(const Section& section) const {
  const std::size_t index = section.header.sh_link - std::size_t{1};  // section 0 is not listed
  return index < sections_.size() ? &sections_[index] : nullptr;
}

std::string ElfFile::build_id() const {
  const void* bytes = nullptr;
  const ssize_t count = dwelf_elf_gnu_build_id(elf_, &bytes);
  std::string digits;
  for (ssize_t at = 0; at < count; ++at) digits += fmt::format("{:02x}", static_cast<const unsigned char*>(bytes)[at]);
  return digits;
}

std::string ElfFile::identity() const {
  std::string id = build_id();
  return id.empty() ? fmt::format("size-{}-time-{}", bytes_, modified_unix_ns_ / 1'000'000'000) : id;
}

}  // namespace perfint::trace
