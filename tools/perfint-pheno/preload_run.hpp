#pragma once

#include <map>
#include <string>
#include <vector>

#include "figure.hpp"
#include "subject.hpp"

namespace perfint::pheno {

struct RecordedRegion {
  double time_s = 0;
  double calls = 1;  ///< on the thread that made most
  bool is_seen_by_likwid = true;
  std::map<std::string, Figure> counts;  ///< over all threads, by the names that were asked for
};

struct Recording {
  std::map<std::string, RecordedRegion> regions;
  std::vector<std::string> notes;
};

/// Runs the program once under the preload. Throws CannotMeasure if it fails.
Recording record(const Subject& subject, const std::vector<std::string>& events);

/// Empty if the preload can count the event here.
std::string obstacle_to_counting(const std::string& event);

}  // namespace perfint::pheno
