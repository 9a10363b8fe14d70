#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analyze/profile/profile.hpp"

namespace perfint::analyze {

struct ExtraTime {
  std::string function;
  double rank_s;
  double others_s;  ///< the mean of the other chosen ranks

  double extra_s() const { return rank_s - others_s; }
};

/// The functions outside MPI in which one rank spent more than the others, the most first. Time in the C library, such
/// as a sleep or a read, goes to the function that called it. Empty if there are no samples to tell.
std::vector<ExtraTime> extra_time_of(const Profile& profile, std::int32_t rank);

}  // namespace perfint::analyze
