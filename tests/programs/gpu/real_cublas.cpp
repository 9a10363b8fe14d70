// Calls of the real cuBLAS, compiled against its own declarations. With no handle each is refused, and needs no GPU.
#include <cublasLt.h>
#include <cublas_v2.h>

#include "check.h"

int main() {
  constexpr cublasOperation_t plain = CUBLAS_OP_N, transposed = CUBLAS_OP_T;
  const auto refused = [](cublasStatus_t status) { CHECK(status != CUBLAS_STATUS_SUCCESS); };
  refused(cublasDgemm({}, plain, transposed, 2, 3, 4, {}, {}, 2, {}, 3, {}, {}, 2));
  refused(cublasSgemv_64({}, transposed, 5, 6, {}, {}, 5, {}, 1, {}, {}, 1));
  refused(cublasZtrsm({}, CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_C, CUBLAS_DIAG_UNIT, 7, 8, {}, {}, 8, {},
                      7));
  refused(cublasDsyrk({}, CUBLAS_FILL_MODE_LOWER, transposed, 9, 10, {}, {}, 10, {}, {}, 9));
  refused(cublasIdamax({}, 11, {}, 1, {}));
  refused(cublasGemmEx({}, plain, plain, 12, 13, 14, {}, {}, CUDA_R_16F, 12, {}, CUDA_R_16F, 14, {}, {}, CUDA_R_32F, 12,
                       CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));

  cublasLtMatrixLayout_t a = nullptr, d = nullptr;
  CHECK(cublasLtMatrixLayoutCreate(&a, CUDA_R_32F, 17, 15, 17) == CUBLAS_STATUS_SUCCESS);
  CHECK(cublasLtMatrixLayoutCreate(&d, CUDA_R_32F, 15, 16, 15) == CUBLAS_STATUS_SUCCESS);
  refused(cublasLtMatmul({}, {}, {}, {}, a, {}, {}, {}, {}, d, {}, d, {}, {}, 0, {}));
  return 0;
}
