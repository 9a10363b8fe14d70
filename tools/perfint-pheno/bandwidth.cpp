#include "bandwidth.hpp"

#include <algorithm>
#include <barrier>
#include <chrono>
#include <memory>
#include <span>
#include <thread>

#include "host.hpp"

namespace perfint::pheno {
namespace {

constexpr std::size_t sweeps = 5;
constexpr std::size_t lanes = 16;

/// The arrays follow each other from `a`, each of `length` elements, a multiple of `lanes`.
using Sweep = void (*)(double* a, std::size_t length);

void copy_sweep(double* a, std::size_t length) {
  for (std::size_t i = 0; i < length; ++i) a[i] = a[length + i];
}
void daxpy_sweep(double* a, std::size_t length) {
  for (std::size_t i = 0; i < length; ++i) a[i] += 0.5 * a[length + i];
}
void load_sweep(double* a, std::size_t length) {
  // Several sums, so that the latency of an addition does not set the pace.
  std::array<double, lanes> sums{};
  for (std::size_t i = 0; i < length; i += lanes) {
    for (std::size_t lane = 0; lane < lanes; ++lane) sums[lane] += a[i + lane];
  }
  std::ranges::copy(sums, a);
}
void triad_sweep(double* a, std::size_t length) {
  for (std::size_t i = 0; i < length; ++i) a[i] = a[length + i] + a[2 * length + i] * a[3 * length + i];
}
void update_sweep(double* a, std::size_t length) {
  for (std::size_t i = 0; i < length; ++i) a[i] *= 0.5;
}

struct StreamKernel {
  const char* name;
  Streams streams;
  Sweep sweep;

  std::size_t length_in(std::size_t elements) const {
    return elements / static_cast<std::size_t>(streams.read + streams.written - streams.both) / lanes * lanes;
  }
};

constexpr std::array stream_kernels{
    StreamKernel{"copy", {1, 1, 0}, copy_sweep}, StreamKernel{"daxpy", {2, 1, 1}, daxpy_sweep},
    StreamKernel{"load", {1, 0, 0}, load_sweep}, StreamKernel{"triad", {3, 1, 0}, triad_sweep},
    StreamKernel{"update", {1, 1, 1}, update_sweep}};

/// The moments at which all threads stood before the first sweep, and had finished each one.
std::vector<std::chrono::steady_clock::time_point> time_sweeps(std::span<const int> cpus, std::size_t elements_each) {
  std::vector<std::chrono::steady_clock::time_point> moments;
  moments.reserve(1 + stream_kernels.size() * sweeps);
  std::barrier all_there(std::ssize(cpus), [&]() noexcept { moments.push_back(std::chrono::steady_clock::now()); });
  const auto memory = std::make_unique_for_overwrite<double[]>(elements_each * cpus.size());
  const auto work = [&](std::size_t thread) {
    pin_to({cpus[thread]});
    double* const own = &memory[thread * elements_each];
    std::fill_n(own, elements_each, 1.0);
    all_there.arrive_and_wait();
    for (const StreamKernel& kernel : stream_kernels) {
      for (std::size_t sweep = 0; sweep < sweeps; ++sweep) {
        kernel.sweep(own, kernel.length_in(elements_each));
        all_there.arrive_and_wait();
      }
    }
  };
  std::vector<std::jthread> threads;
  threads.reserve(cpus.size());
  for (std::size_t thread = 0; thread < cpus.size(); ++thread) threads.emplace_back(work, thread);
  threads.clear();
  return moments;
}

}  // namespace

std::map<std::string, BenchmarkKernel> measure_bandwidths(const std::vector<int>& cpus, double working_set_bytes) {
  constexpr double element = sizeof(double);
  // A refusal throws here, where it can be caught.
  pin_to(cpus);
  std::map<std::string, BenchmarkKernel> results;
  for (std::size_t cores = 1; cores <= cpus.size(); ++cores) {
    const std::size_t elements_each = static_cast<std::size_t>(working_set_bytes / element) / cores;
    const auto moments = time_sweeps({cpus.data(), cores}, elements_each);
    auto moment = moments.begin();
    for (const StreamKernel& kernel : stream_kernels) {
      auto best = std::chrono::duration<double>::max();
      for (std::size_t sweep = 0; sweep < sweeps; ++sweep, ++moment)
        best = std::min<decltype(best)>(best, moment[1] - moment[0]);
      BenchmarkKernel& result = results[kernel.name];
      result.streams = kernel.streams;
      result.bytes = {element * kernel.streams.read, element * kernel.streams.written, element * kernel.streams.both};
      const auto iterations = static_cast<double>(kernel.length_in(elements_each) * cores);
      result.bytes_per_s.push_back(iterations * (result.bytes.read + result.bytes.written) / best.count());
    }
  }
  return results;
}

}  // namespace perfint::pheno
