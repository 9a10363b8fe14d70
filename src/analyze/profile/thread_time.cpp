#include "analyze/profile/thread_time.hpp"

#include <algorithm>

#include "analyze/render/cell.hpp"

namespace perfint::analyze {
namespace {

/// Samples stand for at most this many times their own weight.
constexpr double most_stretch = 2;

struct SampledTime {
  double running_s = 0;
  double blocked_s = 0;
};

ThreadTime thread_time(const trace::Thread& thread, SampledTime sampled, double paused_s) {
  const double cpu = seconds(thread.cpu_ns);
  const double wall_per_cpu = cpu > 0 ? (cpu + queued_s(thread)) / cpu : 1;
  double running = cpu > 0 ? std::max(0.0, cpu - seconds(thread.handler_ns)) * wall_per_cpu : queued_s(thread);
  double blocked = blocked_s(thread);
  sampled.running_s *= wall_per_cpu;

  // Nothing is sampled in a pause, so it is taken from the time that samples leave unexplained.
  const double running_gap = std::max(0.0, running - sampled.running_s);
  const double blocked_gap = std::max(0.0, blocked - sampled.blocked_s);
  const double paused_share = std::min(1.0, ratio(paused_s, running_gap + blocked_gap).value_or(0));
  running -= paused_share * running_gap;
  blocked -= paused_share * blocked_gap;

  const double running_stretch = std::min(most_stretch, ratio(running, sampled.running_s).value_or(0));
  const double blocked_stretch = std::min(most_stretch, ratio(blocked, sampled.blocked_s).value_or(0));
  return {.running_scale = running_stretch * wall_per_cpu / 1e9,
          .blocked_scale = blocked_stretch / 1e9,
          .not_sampled_s = std::max(0.0, running - most_stretch * sampled.running_s),
          .not_located_s = std::max(0.0, blocked - most_stretch * sampled.blocked_s),
          .queued_share = 1 - 1 / wall_per_cpu};
}

}  // namespace

double queued_s(const trace::Thread& thread) {
  return thread.queued_ns == trace::not_measured ? 0 : seconds(thread.queued_ns);
}

double blocked_s(const trace::Thread& thread) {
  return std::max(0.0, seconds(thread.wall_ns) - seconds(thread.cpu_ns) - queued_s(thread));
}

std::vector<ThreadTime> thread_times(const trace::Trace& trace) {
  const auto& threads = trace.rows<trace::Thread>();
  std::vector<SampledTime> sampled(threads.size());
  for (const trace::Sample& sample : trace.rows<trace::Sample>()) {
    SampledTime& sum = sampled[sample.thread];
    (sample.activity == trace::ThreadActivity::blocked ? sum.blocked_s : sum.running_s) += seconds(sample.weight_ns);
  }
  std::vector<ThreadTime> times;
  times.reserve(threads.size());
  for (std::size_t row = 0; row < threads.size(); ++row) {
    times.push_back(thread_time(threads[row], sampled[row], seconds(trace.process().paused_ns)));
  }
  return times;
}

}  // namespace perfint::analyze
