#include "analyze/regions/region_totals.hpp"

#include <algorithm>

namespace perfint::analyze {
namespace {

void add_if_both_known(std::optional<double>& sum, std::optional<double> more) {
  sum = sum && more ? std::optional(*sum + *more) : std::nullopt;
}

}  // namespace

void RegionTotals::Spread::add(double value) {
  least = std::min(least, value);
  most = std::max(most, value);
  sum += value;
  ++count;
}

void RegionTotals::add(const ChosenTrace& chosen) {
  const auto regions = region_times(chosen);
  if (regions.empty()) return;
  add_notes(chosen);
  const bool has_counts = accepts(chosen);
  auto sums = region_sums(chosen.trace());
  const std::string& wanted = chosen.profile().selection().region;
  for (const auto& [row, region] : regions) {
    if (!wanted.empty() && region.name != wanted) continue;
    const trace::Region& marked = chosen.trace().rows<trace::Region>()[row];
    Total& total = totals_[std::string(region.name)];
    total.marker = marked.marker;
    total.was_reset |= marked.was_reset != 0;
    total.calls += region.calls;
    total.threads += region.threads;
    total.time_s += region.time_s;
    add_if_both_known(total.mpi_s, region.mpi_s);
    add_if_both_known(total.blas_s, region.blas_s);
    if (region.elapsed_s >= total.process_s.most) total.slowest_rank = chosen.process().rank;
    total.process_s.add(region.elapsed_s);

    Scope scope = process_scope(chosen, std::string(region.name));
    if (has_counts) add_process(chosen, scope, sums[row], region.thread_s, region.elapsed_s, keeps_details());
    if (keeps_details()) details_[scope] = {region.calls, region.time_s, region.elapsed_s};
    scope.level = Scope::Level::thread;
    for (const auto& [thread, time_s] : region.thread_s) {
      total.thread_s.add(time_s / std::max(chosen.trace().rows<trace::Thread>()[thread].threads, 1U));
      scope.number = thread;
      if (keeps_details()) details_[scope] = {region.thread_calls.at(thread), time_s};
    }
  }
}

void RegionTotals::add_notes(const ChosenTrace& chosen) {
  const trace::Trace& trace = chosen.trace();
  note_if(std::ranges::count(trace.rows<trace::RegionTime>(), trace::no_row, &trace::RegionTime::thread) > 0,
          "there were too many regions and threads to keep each pair apart, so elapsed times may be too short");
  note_if(std::ranges::count(trace.rows<trace::MpiCall>(), trace::no_row, &trace::MpiCall::site) > 0,
          "some MPI calls are filed under no place and no region, so the MPI time of regions may be too short");
  note_if(trace.rows<trace::BlasCall>().size() >= trace::BlasCall::capacity,
          "the table of BLAS calls was full, so the BLAS time of regions may be too short");
}

}  // namespace perfint::analyze
