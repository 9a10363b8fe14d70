#pragma once

#include "trace/trace.hpp"

namespace perfint::trace {

/// Throws Damage unless the trace keeps the promises listed in read.hpp.
void validate(const Trace& trace);

}  // namespace perfint::trace
