#pragma once

#include <map>
#include <string>
#include <string_view>

#include "analyze/blas/blas_calls.hpp"
#include "analyze/profile/profile.hpp"

namespace perfint::analyze {

/// Whether and how a run used BLAS.
struct BlasUse {
  std::string_view verdict;  ///< called, loaded_not_called, not_loaded or static
  std::string sentence;
  bool was_used = false;  ///< what --check asks
  /// For BLAS that is linked into the program: the time of each routine, from samples.
  std::map<std::pair<std::string_view, trace::BlasInterface>, double> static_seconds;
};

/// The profile needs BlasCalls.
BlasUse blas_use(const Profile& profile);

/// The one that took most time; if none was called, the BLAS nearest to the program. There must be one.
const LoadedBlas& main_blas_library(const BlasCalls& calls);

/// "OpenBLAS 0.3.21", "reference BLAS", or the library's own name.
std::string blas_title(const LoadedBlas& library);

/// "laghos -> libHYPRE -> libblas".
std::string load_chain_text(const LoadedBlas& library);

}  // namespace perfint::analyze
