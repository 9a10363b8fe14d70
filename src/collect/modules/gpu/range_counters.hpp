#pragma once

#include <cupti.h>

#include "collect/modules/gpu/gpu_module.hpp"

/// The device's counters. A range opens at a launch, and closes when its owner takes the counts or another launches.
/// So there is one range at a time in each context, and an owner that launches nothing never waits for the device.
namespace perfint::collect {

void count_from_launch(CUcontext context, const GpuMetrics& metrics) noexcept;
GpuCounts take_range_counts(std::uint64_t owner, double* values) noexcept;

/// While a stream is captured into a graph, launches run nothing, and to wait for the device would spoil the capture.
void count_capture(int begun_less_ended) noexcept;

/// Closes its range while that can still be done; null stands for all contexts.
void leave_context(CUcontext context) noexcept;

}  // namespace perfint::collect
