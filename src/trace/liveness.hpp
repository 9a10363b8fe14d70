#pragma once

#include "trace/trace.hpp"

namespace perfint::trace {

enum class Liveness { alive, gone, unknown };

/// Whether the process still exists, which can be told only on its own host.
Liveness liveness_of(const Trace& trace);

}  // namespace perfint::trace
