#include "collect/timeline.hpp"

#include <sys/resource.h>

#include "collect/clock.hpp"
#include "collect/system_files.hpp"
#include "collect/tables.hpp"
#include "collect/words.hpp"

namespace perfint::collect {
namespace {

using Bucket = trace::TimelineBucket;
using trace::not_measured;

constexpr std::array<TimelineColumn, 9> summed_columns{
    &Bucket::own_ns,      &Bucket::mpi_ns,           &Bucket::blas_ns,    &Bucket::waiting_ns,   &Bucket::cpu_ns,
    &Bucket::page_faults, &Bucket::context_switches, &Bucket::read_bytes, &Bucket::written_bytes};

void add_measured(std::uint64_t& total, std::uint64_t amount) {
  total = total == not_measured || amount == not_measured ? not_measured : total + amount;
}

void merge_buckets_in_pairs() {
  const std::span<Bucket> buckets = table<Bucket>.rows();
  for (std::size_t index = 0; index < buckets.size(); index += 2) {
    Bucket merged = buckets[index];
    if (index + 1 < buckets.size()) {
      const Bucket& second = buckets[index + 1];
      for (const TimelineColumn column : summed_columns) add_measured(merged.*column, second.*column);
      merged.resident_bytes = std::max(merged.resident_bytes, second.resident_bytes);
    }
    buckets[index / 2] = merged;
  }
  table<Bucket>.truncate((buckets.size() + 1) / 2);
  process_row().bucket_ns *= 2;
}

/// Calls `visit(bucket, end)` for each bucket between two moments, with the moment at which its part of them ends.
template <class Visit>
void for_buckets_between(std::uint64_t from_ns, std::uint64_t to_ns, Visit visit) {
  const std::uint64_t& width_ns = process_row().bucket_ns;
  if (width_ns == 0) return;
  while (to_ns / width_ns >= Bucket::capacity) merge_buckets_in_pairs();
  while (table<Bucket>.size() <= to_ns / width_ns) {
    if (!table<Bucket>.append({})) return;
  }
  for (std::size_t index = from_ns / width_ns; index <= to_ns / width_ns; ++index) {
    visit(table<Bucket>[index], std::min(to_ns, (index + 1) * width_ns));
  }
}

struct InputOutput {
  std::uint64_t read_bytes = not_measured, written_bytes = not_measured;
  std::size_t own_bytes = 0;  ///< of the file that told
};

InputOutput input_output_in(const char* path) {
  std::array<char, 256> buffer{};
  std::string_view lines = read_system_file(path, buffer);
  InputOutput counts{.own_bytes = lines.size()};
  for (std::uint64_t* count : {&counts.read_bytes, &counts.written_bytes}) {
    take_word(lines, " ");
    *count = whole_number(take_word(lines, "\n")).value_or(not_measured);
  }
  return counts;
}

std::uint64_t resident_bytes() {
  std::array<char, 128> buffer{};
  std::string_view pages = read_system_file("/proc/thread-self/statm", buffer);
  take_word(pages, " ");
  const std::optional<std::uint64_t> resident = whole_number(take_word(pages, " "));
  return resident ? *resident * static_cast<std::uint64_t>(getpagesize()) : not_measured;
}

/// The totals of the process, less those of the calling thread.
Bucket resources_of_program() {
  const auto totals = [](int who) {
    rusage usage{};
    getrusage(who, &usage);
    const auto microseconds =
        (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1'000'000 + usage.ru_utime.tv_usec + usage.ru_stime.tv_usec;
    return std::array{microseconds * 1000, usage.ru_minflt + usage.ru_majflt, usage.ru_nvcsw + usage.ru_nivcsw};
  };
  const auto own = totals(RUSAGE_THREAD), all = totals(RUSAGE_SELF);
  const auto program = [&](std::size_t index) {
    return static_cast<std::uint64_t>(std::max(0L, all[index] - own[index]));
  };
  Bucket used{.cpu_ns = program(0),
              .resident_bytes = resident_bytes(),
              .page_faults = program(1),
              .context_switches = program(2),
              .read_bytes = not_measured,
              .written_bytes = not_measured};
  const InputOutput own_io = input_output_in("/proc/thread-self/io"), all_io = input_output_in("/proc/self/io");
  if (own_io.written_bytes != not_measured && all_io.written_bytes != not_measured) {
    used.read_bytes = all_io.read_bytes - own_io.read_bytes - own_io.own_bytes;
    used.written_bytes = all_io.written_bytes - own_io.written_bytes;
  }
  return used;
}

constinit Bucket watched_resources{};
constinit std::uint64_t resources_watched_ns = 0;

}  // namespace

void add_to_timeline(TimelineColumn column, std::uint64_t amount, std::uint64_t from_ns, std::uint64_t to_ns) {
  std::uint64_t given = 0;
  for_buckets_between(from_ns, to_ns, [&](Bucket& bucket, std::uint64_t end_ns) {
    if (amount == not_measured) return add_measured(bucket.*column, amount);
    const std::uint64_t due =
        end_ns == to_ns
            ? amount
            : static_cast<std::uint64_t>(static_cast<__uint128_t>(amount) * (end_ns - from_ns) / (to_ns - from_ns));
    add_measured(bucket.*column, due - given);
    given = due;
  });
}

void watch_resources() {
  const Bucket used = resources_of_program();
  const std::uint64_t now = now_ns();
  for (const TimelineColumn column : std::span(summed_columns).subspan(4)) {
    std::uint64_t& before = watched_resources.*column;
    if (used.*column == not_measured) {
      add_to_timeline(column, not_measured, resources_watched_ns, now);
    } else if (used.*column > before) {
      add_to_timeline(column, used.*column - before, resources_watched_ns, now);
      before = used.*column;
    }
  }
  for_buckets_between(resources_watched_ns, now, [&](Bucket& bucket, std::uint64_t /*end_ns*/) {
    bucket.resident_bytes = std::max(bucket.resident_bytes, used.resident_bytes);
  });
  resources_watched_ns = now;
}

void restart_resource_watch() {
  watched_resources = resources_of_program();
  for (const TimelineColumn column : summed_columns) {
    if (watched_resources.*column == not_measured) watched_resources.*column = 0;
  }
  resources_watched_ns = now_ns();
}

}  // namespace perfint::collect
