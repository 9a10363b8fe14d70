// One call through each C interface, with arguments in every kind of register and on the stack.
// Calls: cblas_dgemm 1 (row-major, 2 by 3 by 4), cblas_zgemm 1, cblas_dtrsm 1, cblas_zdotc_sub 1, cblas_drot 1,
// LAPACKE_dgetrf 1, LAPACKE_zlaset 1, LAPACKE_dgeqrf_work 2 (one a workspace query), LAPACKE_dgees 1, and a ddot_ for
// each time that dgees calls back, which it prints.
#include <cblas-netlib.h>
#include <complex.h>
#include <lapacke.h>

#include "check.h"

double ddot_(const int* n, const double* x, const int* incx, const double* y, const int* incy);

static int callbacks;
static int is_large(const double* real, const double* imaginary) {
  const int one = 1;
  callbacks++;
  return ddot_(&one, real, &one, real, &one) + *imaginary > 4;
}

static void call_cblas(void) {
  double ones[12] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}, c[6];
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, 2, 3, 4, 2, ones, 4, ones, 4, 0, c, 3);
  CHECK(c[5] == 8);
  cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasNoTrans, CblasUnit, 3, 2, 0.5, ones, 2, c, 3);
  CHECK(c[0] == 0 && c[5] == 4);
  cblas_drot(2, ones, 1, c + 3, 1, 0, 1);
  CHECK(ones[0] == 4 && c[3] == -1);

  const double complex z[2] = {I, 2}, one = 1, zero = 0;
  double complex result = 0;
  cblas_zgemm(CblasColMajor, CblasConjTrans, CblasNoTrans, 1, 1, 2, &one, z, 2, z, 2, &zero, &result, 1);
  CHECK(result == 5);
  cblas_zdotc_sub(1, z, 1, z + 1, 1, &result);
  CHECK(result == -2 * I);
}

static void call_lapacke(void) {
  double a[9] = {3, 0, 0, 0, 2, 0, 0, 0, 1}, real[3], imaginary[3], work[256];
  int pivots[3], large = 0;
  CHECK(LAPACKE_dgetrf(LAPACK_ROW_MAJOR, 3, 3, a, 3, pivots) == 0);
  CHECK(LAPACKE_dgees(LAPACK_COL_MAJOR, 'N', 'S', is_large, 3, a, 3, &large, real, imaginary, NULL, 1) == 0);
  CHECK(large == 1);
  CHECK(LAPACKE_dgeqrf_work(LAPACK_COL_MAJOR, 3, 2, a, 3, real, work, -1) == 0);
  CHECK(LAPACKE_dgeqrf_work(LAPACK_COL_MAJOR, 3, 2, a, 3, real, work, 256) == 0);

  double complex z[2];
  CHECK(LAPACKE_zlaset(LAPACK_COL_MAJOR, 'A', 2, 1, 1 + 2 * I, 3 + 4 * I, z, 2) == 0);
  CHECK(z[0] == 3 + 4 * I && z[1] == 1 + 2 * I);
}

int main(void) {
  call_cblas();
  call_lapacke();
  printf("%d", callbacks);
  return 0;
}
