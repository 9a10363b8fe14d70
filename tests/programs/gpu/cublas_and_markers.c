// cuBLAS calls and LIKWID's GPU markers, in a process that never starts CUDA.
#include <dlfcn.h>
#include <stdlib.h>

#include "check.h"
#include "gpu/toy_libraries.h"

int main(void) {
  int handle = 0;
  likwid_gpuMarkerInit();
  CHECK(likwid_gpuMarkerStartRegion("old") == 0);
  for (int call = 0; call < 10; ++call)
    CHECK(cublasDgemm_v2(&handle, 0, 1, 200, 300, 400, 0, 0, 200, 0, 300, 0, 0, 200) == 0);
  CHECK(likwid_gpuMarkerStopRegion("old") == 0);
  CHECK(cublasDgemm_v2(NULL, 0, 0, 7, 7, 7, 0, 0, 7, 0, 7, 0, 0, 7) == 1);
  CHECK(cublasSaxpy_v2_64(&handle, 5000000000, 0, 0, 1, 0, 1) == 0);
  CHECK(cublasZgemmStridedBatched(&handle, 2, 0, 10, 20, 30, 0, 0, 30, 0, 0, 30, 0, 0, 0, 10, 0, 5) == 0);
  cublasDgemm('N', 'N', 1, 1, 1);

  for (int call = 0; call < 3; ++call) {
    CHECK(likwid_markerStartRegion("both") == 0 && nvmon_markerStartRegion("both") == 0);
    CHECK(nvmon_markerStopRegion("both") == 0 && likwid_markerStopRegion("both") == 0);
  }
  int devices = 4, event_count = 0, calls[4] = {0};
  double time_s[4] = {0};
  nvmon_markerGetRegion("both", &devices, &event_count, NULL, time_s, calls);
  CHECK(devices == 1 && calls[0] == 3 && time_s[0] > 0);
  likwid_nvmarkerstartregion_("fortran  and more", 9);
  likwid_nvmarkerstopregion_("fortran", 7);

  CHECK(!dlsym(RTLD_DEFAULT, "cuptiSubscribe"));
  printf("%s %s\n", getenv("CUDA_INJECTION64_PATH"), getenv("NVTX_INJECTION64_PATH"));
  return 0;
}
