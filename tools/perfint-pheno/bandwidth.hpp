#pragma once

#include <map>
#include <string>
#include <vector>

#include "machine.hpp"

namespace perfint::pheno {

/// Times copy, daxpy, load, triad and update on the first 1, 2, ... of the CPUs, over arrays of this size in all.
/// A bandwidth is the best of five sweeps, and counts the bytes that the kernel names, without write-allocates.
std::map<std::string, BenchmarkKernel> measure_bandwidths(const std::vector<int>& cpus, double working_set_bytes);

}  // namespace perfint::pheno
