#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <span>
#include <string_view>

#include "collect/message.hpp"

namespace perfint::collect {

/// The start of a file of /proc; empty if it cannot be read.
inline std::string_view read_system_file(const char* path, std::span<char> buffer) noexcept {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  const ssize_t size = read(file, buffer.data(), buffer.size());
  close(file);
  return {buffer.data(), size > 0 ? static_cast<std::size_t>(size) : 0};
}

inline std::string_view read_thread_file(pid_t tid, const char* name, std::span<char> buffer) noexcept {
  return read_system_file(FixedText<64>("/proc/self/task/%d/%s", tid, name).c_str(), buffer);
}

}  // namespace perfint::collect
