#include "trace/pending_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include <fmt/core.h>

#include "trace/descriptor.hpp"
#include "trace/faults.hpp"

namespace perfint::trace {

PendingFile::PendingFile(const std::filesystem::path& destination) : destination_(destination) {
  // Processes on other hosts may have the same pid. mkstemp would make the file private to its owner.
  for (int attempt = 0;; ++attempt) {
    path_ = destination.parent_path() / fmt::format(".perfint-{}-{}.tmp", getpid(), attempt);
    if (Descriptor(::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666))) return;
    if (errno != EEXIST) throw unwritable(destination, errno);
  }
}

PendingFile::~PendingFile() {
  if (!path_.empty()) unlink(path_.c_str());
}

void PendingFile::replace(const std::filesystem::path& destination) {
  if (std::rename(path_.c_str(), destination.c_str()) != 0) throw unwritable(destination, errno);
  path_.clear();
}

bool PendingFile::claim(const std::filesystem::path& destination) {
  if (link(path_.c_str(), destination.c_str()) == 0) return true;
  // Some file systems have no hard links.
  if (errno == EEXIST || std::filesystem::exists(destination)) return false;
  replace(destination);
  return true;
}

}  // namespace perfint::trace
