#include "analyze/html/sample_grid.hpp"

#include <algorithm>
#include <tuple>

namespace perfint::analyze {

void SampleGrid::add(Entry entry, std::uint64_t slice_ns) {
  const auto rescale = [](Entry& scaled, std::uint64_t from_ns, std::uint64_t to_ns) {
    if (scaled.slice != no_id) scaled.slice = scaled.slice * from_ns / to_ns;
  };
  if (slice_ns > slice_ns_) {
    for (Entry& earlier : entries_) rescale(earlier, slice_ns_, slice_ns);
    slice_ns_ = slice_ns;
  }
  if (!survives(entry)) return;
  rescale(entry, slice_ns, slice_ns_);
  entries_.push_back(entry);
  if (entries_.size() >= 2 * most_entries_) compact();
}

bool SampleGrid::survives(Entry& entry) {
  if (entry.time_s >= threshold_s_) return true;
  return std::uniform_real_distribution<double>(0, threshold_s_)(chance_) < std::exchange(entry.time_s, threshold_s_);
}

void SampleGrid::compact() {
  const auto key = [](const Entry& entry) {
    return std::pair(std::uint64_t{entry.lane} << 32 | entry.slice, std::uint64_t{entry.path} << 1 | entry.blocked);
  };
  std::sort(entries_.begin(), entries_.end(), [&](const Entry& a, const Entry& b) { return key(a) < key(b); });
  std::vector<Entry> merged;
  double least_s = std::numeric_limits<double>::max();
  for (const Entry& entry : entries_) {
    least_s = std::min(least_s, entry.time_s);
    if (!merged.empty() && key(merged.back()) == key(entry)) {
      merged.back().time_s += entry.time_s;
    } else {
      merged.push_back(entry);
    }
  }
  if (merged.size() > most_entries_) threshold_s_ = std::max({threshold_s_, least_s, 1e-6});
  for (double expected = merged.size(); expected > most_entries_;) {
    threshold_s_ *= std::max(1.1, expected / most_entries_);
    expected = 0;
    for (const Entry& entry : merged) expected += std::min(1.0, entry.time_s / threshold_s_);
  }
  entries_.clear();
  for (Entry& entry : merged) {
    if (survives(entry)) entries_.push_back(entry);
  }
}

void RunActivity::add(const ChosenTrace& chosen) {
  const std::uint32_t lane = lanes.add(chosen);
  for (const TimeSample& sample : chosen.samples()) {
    if (sample.seconds <= 0 || !chosen.shows_samples_of(sample.thread)) continue;
    samples.add({lane, sample.slice, sample.node, sample.blocked, sample.seconds}, chosen.trace().process().slice_ns);
  }
}

void RunActivity::finish(const Profile& /*profile*/) { lanes.finish(); }

}  // namespace perfint::analyze
