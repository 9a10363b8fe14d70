#include "toy_libraries.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

// A product takes a nanosecond for each 1,000 operations. One with no handle fails, as in cuBLAS.
int cublasDgemm_v2(void* handle, int transa, int transb, int m, int n, int k, const double* alpha, const double* a,
                   int lda, const double* b, int ldb, const double* beta, double* c, int ldc) {
  if (!handle || ldc != m) return 1;
  if (mock_launch) mock_launch("toy_gemm", 2ULL * m * n * k / 1000, 0);
  return 0;
}

int cublasSaxpy_v2_64(void* handle, int64_t n, const float* alpha, const float* x, int64_t incx, float* y,
                      int64_t incy) {
  return incy == 1 ? 0 : 1;
}

int cublasZgemmStridedBatched(void* handle, int transa, int transb, int m, int n, int k, const void* alpha,
                              const void* a, int lda, long long stride_a, const void* b, int ldb, long long stride_b,
                              const void* beta, void* c, int ldc, long long stride_c, int batch) {
  for (int product = 0; product < batch; ++product) cublasDgemm_v2(handle, 0, 0, m, n, k, 0, 0, m, 0, k, 0, 0, m);
  return 0;
}

void cublasDgemm(char transa, char transb, int m, int n, int k) {}

// LIKWID refuses every marker unless likwid-perfctr has set it up.
enum { refused = -14 };
void likwid_gpuMarkerInit(void) {}
int likwid_gpuMarkerStartRegion(const char* tag) { return refused; }
int likwid_gpuMarkerStopRegion(const char* tag) { return refused; }
int nvmon_markerStartRegion(const char* tag) { return refused; }
int nvmon_markerStopRegion(const char* tag) { return refused; }
void nvmon_markerGetRegion(const char* tag, int* devices, int* event_count, double** events, double* time, int* calls) {
}
void likwid_nvmarkerstartregion_(const char* tag, int length) {}
void likwid_nvmarkerstopregion_(const char* tag, int length) {}
int likwid_markerStartRegion(const char* tag) { return refused; }
int likwid_markerStopRegion(const char* tag) { return refused; }
// NOLINTEND(misc-unused-parameters)
