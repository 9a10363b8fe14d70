// CUDA and NVTX open this library by its path. It does nothing in a process that has inherited the path but not the
// preload, and needs no CUDA toolkit.
#include <perfint.h>

#include "collect/modules/gpu/gpu_module.hpp"

namespace {

const perfint::collect::GpuEntries* entries_of_preload() {
  return static_cast<const perfint::collect::GpuEntries*>(perfint_functions_()->gpu);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  if (const auto* entries = entries_of_preload()) entries->cuda_starts();
  return 1;
}

extern "C" [[gnu::visibility("default")]] int InitializeInjectionNvtx2(const void* (*export_table)(std::uint32_t)) {
  const auto* entries = entries_of_preload();
  return entries ? entries->nvtx_starts(export_table) : 0;
}
