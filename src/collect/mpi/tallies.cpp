#include "collect/mpi/tallies.hpp"

#include <algorithm>

#include "collect/clock.hpp"
#include "collect/lock.hpp"
#include "collect/notes.hpp"
#include "collect/tables.hpp"

namespace perfint::collect::mpi {

constinit std::atomic<std::uint8_t> least_rarity_kept{0};

namespace {

/// A full table keeps this many rows for keys that hold the routine alone.
constexpr std::size_t rows_for_every_routine = 720;
constexpr std::size_t rows_for_every_sized_routine = 320;

trace::MpiCall* call_row(const Site& site, std::uint32_t thread) {
  auto& calls = table<trace::MpiCall>;
  const trace::Text routine = intern(site.routine);
  const trace::MpiCall exact{routine, call_site(site.return_address), static_cast<std::uint32_t>(site.context), thread};
  if (auto* row = calls.find_or_add(exact, rows_for_every_routine + 300)) return row;
  note("A process had more MPI call sites than fit: the rest are counted by routine, with no site or region.");
  if (auto* row = calls.find_or_add({routine, trace::no_row, 0, thread}, rows_for_every_routine)) return row;
  return calls.find_or_add({routine, trace::no_row, 0, trace::no_row});
}

template <class Row>
void add_traffic(Row* row, const Traffic& added) {
  if (!row) return;
  row->messages += added.messages;
  row->bytes += added.bytes;
}

/// Drops the less rare half. Early instances stay, up to a quarter of the table.
void thin_instances() {
  auto& instances = table<trace::MpiInstance>;
  const std::uint8_t least = ++least_rarity_kept;
  std::size_t kept = 0;
  std::size_t early = 0;
  for (const trace::MpiInstance& row : instances.rows()) {
    if (row.rarity >= least || (row.early && ++early <= trace::MpiInstance::capacity / 4)) instances[kept++] = row;
  }
  instances.truncate(kept);
}

void store_instance(const Instance& instance, std::uint32_t thread) {
  auto& instances = table<trace::MpiInstance>;
  const trace::MpiCall* call = call_row(instance.site, thread);
  while (instances.room() == 0) thin_instances();
  if (!call || (!instance.early && instance.rarity() < least_rarity_kept)) return;
  instances.append({instance.communicator, instance.sequence, duration_ns(instance.ticks), instance.members,
                    static_cast<std::uint16_t>(table<trace::MpiCall>.index_of(*call)), instance.rarity(),
                    instance.early});
}

}  // namespace

void SiteCounts::add_sampled(std::uint64_t call_ticks) noexcept {
  // Calls after the last timed one have no time, so a gap is small beside the count. Slow calls are all timed.
  constexpr std::uint64_t longest_gap = 64;
  constexpr std::uint64_t ticks_per_gap = 16'384;
  ticks += call_ticks * (1 + untimed_calls - untimed_covered);
  untimed_covered = untimed_calls;
  const std::uint64_t calls = timed_calls + untimed_calls;
  const std::uint64_t gaps = std::min({longest_gap, calls / 64, ticks_per_gap * calls / (ticks + 1)});
  // A random gap cannot fall in step with the program.
  untimed_limit = untimed_calls + ((mix(calls, ticks) >> 32) * gaps >> 32);
}

void Tallies::harvest() noexcept {
  sites_.harvest([&](const Site& site, const SiteCounts& added) {
    trace::MpiCall* row = call_row(site, thread_row_);
    if (!row) return;
    row->calls += added.timed_calls + added.untimed_calls;
    row->time_ns += duration_ns(added.ticks);
    row->bytes_sent += added.bytes_sent;
    row->bytes_received += added.bytes_received;
    row->untimed_calls += added.untimed_calls;
    row->unsized_calls += added.unsized_calls;
  });
  sizes_.harvest([](const SizeKey& key, const Traffic& added) {
    auto& sizes = table<trace::MpiSize>;
    const trace::Text routine = intern(key.routine);
    auto* row = sizes.find_or_add({routine, static_cast<std::uint32_t>(key.bits)}, rows_for_every_sized_routine);
    if (!row) note("A process had more MPI message sizes than fit: the rest are counted with no size class.");
    add_traffic(row ? row : sizes.find_or_add({routine, trace::no_row}), added);
  });
  peers_.harvest([](const PeerKey& key, const Traffic& added) {
    auto& peers = table<trace::MpiPeer>;
    auto* row = peers.find_or_add({key.peer, key.direction}, 2);
    if (!row) note("A process had more MPI peers than fit: the matrix has the rest in one cell with no rank.");
    add_traffic(row ? row : peers.find_or_add({trace::no_peer, key.direction}), added);
  });
  const std::size_t kept = instances_kept_.load(std::memory_order_acquire);
  while (instances_harvested_ < kept) store_instance(instances_[instances_harvested_++], thread_row_);
}

void Tallies::make_room(const void* full) noexcept {
  const Lock lock;
  const KeepErrno keep_errno;
  calibrate_ticks();
  harvest();
  if (full == &sites_) {
    sites_.clear();
    ++generation_;
  }
  if (full == &sizes_) sizes_.clear();
  if (full == &peers_) peers_.clear();
  instances_harvested_ = 0;
  instances_kept_.store(0, std::memory_order_relaxed);
}

void Tallies::keep(const Instance& instance) noexcept {
  if (instances_kept_.load(std::memory_order_relaxed) == instances_.size()) make_room(&instances_);
  const std::size_t kept = instances_kept_.load(std::memory_order_relaxed);
  instances_[kept] = instance;
  instances_kept_.store(kept + 1, std::memory_order_release);
}

}  // namespace perfint::collect::mpi
