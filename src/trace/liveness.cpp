#include "trace/liveness.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <fstream>

#include <fmt/core.h>

namespace perfint::trace {
namespace {

/// A zombie whose other threads live on is a process whose main thread has exited.
bool is_whole_zombie(pid_t pid) {
  std::string status;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", pid)), status);
  constexpr std::uintmax_t links_with_one_thread = 3;
  std::error_code gone;
  return status.find(") Z ") != std::string::npos &&
         std::filesystem::hard_link_count(fmt::format("/proc/{}/task", pid), gone) <= links_with_one_thread;
}

}  // namespace

Liveness liveness_of(const Trace& trace) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  const auto pid = static_cast<pid_t>(trace.process().pid);
  if (trace.text(trace.process().host) != host.data() || pid <= 0) return Liveness::unknown;
  return (kill(pid, 0) != 0 && errno == ESRCH) || is_whole_zombie(pid) ? Liveness::gone : Liveness::alive;
}

}  // namespace perfint::trace
