#pragma once

#include "kernels/routine.hpp"
#include "trace/rows/blas.hpp"

namespace perfint::kernels {

/// What traces call the way in which a routine was reached.
inline trace::BlasInterface interface_of(Routine routine, Convention convention) noexcept {
  if (convention == Convention::fortran) return trace::BlasInterface::fortran;
  return routine.group() == Group::lapack ? trace::BlasInterface::lapacke : trace::BlasInterface::cblas;
}

}  // namespace perfint::kernels
