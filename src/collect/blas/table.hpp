#pragma once

#include "trace/rows/blas.hpp"

namespace perfint::collect {

/// Holding the lock: adds calls to the process's table. As that fills, new shapes are binned, then dropped, and then
/// so are new call sites. The totals of calls, time and flops stay exact.
void add_blas_calls(const trace::BlasCall& calls) noexcept;

}  // namespace perfint::collect
