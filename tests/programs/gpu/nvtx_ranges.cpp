// NVTX's C and C++ interfaces, and the real CUPTI started as the driver would start it.
#include <dlfcn.h>

#include <cstdlib>
#include <nvtx3/nvtx3.hpp>
#include <thread>

#include "check.h"

struct Solver {
  static constexpr const char* name = "solver";
};

static void assemble() { NVTX3_FUNC_RANGE(); }

int main() {
  for (int step = 0; step < 3; ++step) {
    nvtxRangePushA("step");
    const nvtx3::scoped_range_in<Solver> outlives_step("iteration");
    assemble();
    nvtxRangePop();
  }
  nvtxRangePushW(L"größe €");
  nvtxRangePop();
  nvtxRangeEnd(nvtxRangeStartA("started"));
  for (int round = 0; round < 2; ++round) std::thread(nvtxRangeEnd, nvtxRangeStartA("handed over")).join();
  nvtxRangePushA("step");
  nvtxRangePop();

  void* tool = dlopen(std::getenv("CUDA_INJECTION64_PATH"), RTLD_NOW);
  CHECK(tool);
  CHECK(reinterpret_cast<int (*)()>(dlsym(tool, "InitializeInjection"))() == 1);
  return 0;
}
