#include "analyze/profile/process_state.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>

#include "analyze/render/cell.hpp"

namespace perfint::analyze {
namespace {

bool is_dead_on_this_host(const trace::Trace& trace) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  const auto pid = static_cast<pid_t>(trace.process().pid);
  return trace.text(trace.process().host) == host.data() && pid > 0 && kill(pid, 0) != 0 && errno == ESRCH;
}

}  // namespace

double seconds_since(const trace::Process& process, std::uint64_t moment_ns) {
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  return now.count() - seconds(process.start_unix_ns) - seconds(moment_ns);
}

ProcessState state_of(const trace::Trace& trace) {
  constexpr double grace_s = 5;
  const trace::Process& process = trace.process();
  if (process.ending != trace::Ending::none) return ProcessState::finished;
  const bool is_overdue = seconds_since(process, process.next_flush_ns) > grace_s;
  return is_overdue || is_dead_on_this_host(trace) ? ProcessState::stopped : ProcessState::running;
}

std::string_view name_of(ProcessState state) {
  return state == ProcessState::running ? "running" : state == ProcessState::finished ? "finished" : "stopped";
}

}  // namespace perfint::analyze
