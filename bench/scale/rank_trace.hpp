#pragma once

#include <cstdint>

#include "program_model.hpp"
#include "trace/trace.hpp"

namespace perfint::scale {

/// What one rank records in so many seconds with the default settings. Each rank draws its own samples, so no two have
/// the same call tree or number their rows alike.
trace::Trace rank_trace(const ProgramModel& model, std::int32_t rank, std::int32_t ranks, std::uint32_t seconds);

}  // namespace perfint::scale
