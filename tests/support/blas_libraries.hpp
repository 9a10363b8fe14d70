#pragma once

#include <string>

#include "support/job.hpp"

/// Debian's builds of BLAS. The test's target defines SYSTEM_LIBRARIES, the folder that holds their folders.
namespace perfint::testing {

inline const std::string reference_blas = SYSTEM_LIBRARIES "/blas";
inline const std::string reference_lapack = SYSTEM_LIBRARIES "/lapack";
inline const std::string openblas = SYSTEM_LIBRARIES "/openblas-pthread";
inline const std::string openblas64 = SYSTEM_LIBRARIES "/openblas64-pthread";
inline const std::string blis = SYSTEM_LIBRARIES "/blis-openmp";

/// Makes a program run on one of them, with one thread, and on the reference LAPACK unless it brings its own.
inline Variables on_blas(const std::string& folder, Variables more = {}) {
  more.insert({{"LD_LIBRARY_PATH", folder + ":" + reference_lapack}, {"OMP_NUM_THREADS", "1"}});
  return more;
}

}  // namespace perfint::testing
