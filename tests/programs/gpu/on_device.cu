// The device checks: saxpy over 1e8 elements on the device and on the host, and one DGEMM.
#include <cublas_v2.h>
#include <nvtx3/nvToolsExt.h>

#include <vector>

#include "check.h"

__global__ void saxpy(int n, float a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

int main() {
  constexpr int n = 100'000'000, order = 1024;
  std::vector<float> x(n, 1), y(n, 2);
  float *device_x, *device_y;
  CHECK(cudaMalloc(&device_x, n * sizeof(float)) == cudaSuccess &&
        cudaMalloc(&device_y, n * sizeof(float)) == cudaSuccess);
  nvtxRangePushA("upload");
  CHECK(cudaMemcpy(device_x, x.data(), n * sizeof(float), cudaMemcpyHostToDevice) == cudaSuccess);
  CHECK(cudaMemcpy(device_y, y.data(), n * sizeof(float), cudaMemcpyHostToDevice) == cudaSuccess);
  nvtxRangePop();

  nvtxRangePushA("on_device");
  saxpy<<<(n + 255) / 256, 256>>>(n, 3, device_x, device_y);
  CHECK(cudaDeviceSynchronize() == cudaSuccess);
  nvtxRangePop();

  nvtxRangePushA("on_host");
  for (int i = 0; i < n; ++i) y[i] = 3 * x[i] + y[i];
  CHECK(cudaDeviceSynchronize() == cudaSuccess);
  nvtxRangePop();
  CHECK(cudaMemcpy(x.data(), device_y, n * sizeof(float), cudaMemcpyDeviceToHost) == cudaSuccess && x == y);

  cublasHandle_t handle;
  double* matrices;
  const double one = 1;
  CHECK(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS &&
        cudaMalloc(&matrices, 3 * order * order * sizeof(double)) == cudaSuccess);
  CHECK(cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, order, order / 2, order / 4, &one, matrices, order,
                    matrices + order * order, order, &one, matrices + 2 * order * order,
                    order) == CUBLAS_STATUS_SUCCESS);
  CHECK(cudaDeviceSynchronize() == cudaSuccess);
  return 0;
}
