#pragma once

#include <elfutils/libdw.h>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace perfint::analyze {

/// Finds which of several DIEs holds an address.
class RangeIndex {
 public:
  struct Range {
    Dwarf_Addr start;
    Dwarf_Addr end;
    std::uint32_t owner;
  };

  void add(Dwarf_Die& die, std::uint32_t owner) {
    Dwarf_Addr base = 0;
    Range range{.owner = owner};
    for (ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &range.start, &range.end)) > 0;) {
      if (range.start <= 1) {
        discarded_end_ = std::max(discarded_end_, range.end);
      } else if (range.start < range.end) {
        ranges_.push_back(range);
      }
    }
  }

  /// Comes between the last `add` and the first `find`.
  void sort() {
    std::stable_sort(ranges_.begin(), ranges_.end(), [](const Range& a, const Range& b) { return a.start < b.start; });
  }

  const Range* find(Dwarf_Addr address) const {
    const auto after = std::upper_bound(ranges_.begin(), ranges_.end(), address,
                                        [](Dwarf_Addr at, const Range& range) { return at < range.start; });
    return after != ranges_.begin() && address < after[-1].end ? &after[-1] : nullptr;
  }

  /// A linker leaves the debug information of discarded code at address 0, where a long function overlaps real ones.
  bool overlaps_discarded_code(Dwarf_Addr address) const { return address < discarded_end_; }

 private:
  std::vector<Range> ranges_;
  Dwarf_Addr discarded_end_ = 0;
};

}  // namespace perfint::analyze
