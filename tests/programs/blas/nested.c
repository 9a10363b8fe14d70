// Calls that many libraries implement with further BLAS calls.
// Calls by the program: dgemm_ 5, cblas_dgemm 3, dgesv_ 2.
#include "cases.h"

enum { M = 200 };
static double a[M * M], b[M], c[M * M];

static void fill(void) {
  for (int i = 0; i < M * M; i++) a[i] = i % (M + 1) ? 0 : 2;
  for (int i = 0; i < M; i++) b[i] = 6;
}

int main(void) {
  const int m = M;
  const double one = 1, zero = 0;
  int pivots[M], info;
  fill();
  for (int i = 0; i < 5; i++) dgemm_("N", "N", &m, &m, &m, &one, a, &m, a, &m, &zero, c, &m, 1, 1);
  CHECK(c[0] == 4);
  for (int i = 0; i < 3; i++) cblas_dgemm(101, 111, 111, M, M, M, 2, a, M, a, M, 0, c, M);
  CHECK(c[0] == 8);
  for (int i = 0; i < 2; i++) {
    fill();
    dgesv_(&m, &unit, a, &m, pivots, b, &m, &info);
    CHECK(info == 0 && b[M - 1] == 3);
  }
  return 0;
}
