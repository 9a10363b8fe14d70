#include "trace/worker_pool.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

namespace perfint::trace {
namespace {

std::size_t default_workers(std::size_t jobs) {
  // One process takes in all the answers, and more workers than this only wait for it.
  constexpr std::size_t most_workers = 32;
  constexpr std::size_t jobs_worth_a_fork = 4;
  cpu_set_t allowed;
  const std::size_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : most_workers;
  return std::clamp<std::size_t>(jobs / jobs_worth_a_fork, 1, std::min(cores, most_workers));
}

}  // namespace

WorkerPool::WorkerPool(std::size_t jobs, unsigned workers, Work work)
    : jobs_(jobs), work_(std::move(work)), workers_(workers > 0 ? workers : default_workers(jobs)) {
  for (std::size_t job = 0; job < std::min(jobs_, workers_.size()); ++job) start(job);
}

WorkerPool::~WorkerPool() {
  for (Worker& worker : workers_) stop(worker);
}

void WorkerPool::start(std::size_t first_job) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
  Descriptor from_worker(ends[0]);
  const Descriptor to_parent(ends[1]);
  fcntl(ends[1], F_SETPIPE_SZ, 1 << 20);
  const pid_t pid = fork();
  if (pid == 0) {
    from_worker.close();  // so that SIGPIPE ends the worker if its parent is killed
    serve(first_job, to_parent);
  }
  if (pid > 0) workers_[first_job % workers_.size()] = {pid, std::move(from_worker)};
}

void WorkerPool::serve(std::size_t first_job, const Descriptor& answers) noexcept {
  // Each job allocates and frees a few megabytes. Keep them, rather than fault them in again.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  try {
    for (std::size_t job = first_job; job < jobs_; job += workers_.size()) {
      answer_.clear();
      work_(job, answer_);
      const std::size_t bytes = answer_.size();
      if (!answers.write(std::as_bytes(std::span(&bytes, 1))) || !answers.write(answer_)) break;
    }
  } catch (...) {
    _exit(1);
  }
  _exit(0);
}

void WorkerPool::stop(Worker& worker) {
  if (worker.pid == 0) return;
  kill(worker.pid, SIGKILL);
  while (waitpid(worker.pid, nullptr, 0) < 0 && errno == EINTR) {
  }
  worker = {};
}

std::optional<std::span<const std::byte>> WorkerPool::next() {
  const std::size_t job = next_job_++;
  Worker& worker = workers_[job % workers_.size()];
  if (worker.pid == 0) start(job);
  if (worker.pid == 0) {  // login nodes limit the number of processes
    answer_.clear();
    work_(job, answer_);
    return answer_;
  }
  std::size_t bytes = 0;
  if (worker.answers.read(std::as_writable_bytes(std::span(&bytes, 1)))) {
    if (bytes > answer_.size()) answer_.resize(bytes);
    const auto answer = std::span(answer_).first(bytes);
    if (worker.answers.read(answer)) return answer;
  }
  stop(worker);
  return std::nullopt;
}

}  // namespace perfint::trace
