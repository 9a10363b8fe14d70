// A BLAS with the habits of others: MKL's further names and hidden complex result, the names of Python's wheels, and a
// routine that leaves its work to a thread.
#include <complex.h>
#include <pthread.h>

#include "cases.h"

double ddot_(const int* n, const double* x, const int* incx, const double* y, const int* incy) {
  double sum = 0;
  for (int i = 0; i < *n; i++) sum += x[i * *incx] * y[i * *incy];
  return sum;
}
Dot ddot __attribute__((alias("ddot_")));
Dot DDOT __attribute__((alias("ddot_")));
Dot ddot_64_ __attribute__((alias("ddot_")));
Dot scipy_ddot_64_ __attribute__((alias("ddot_")));

double scipy_cblas_ddot64_(long n, const double* x, long incx, const double* y, long incy) {
  const int narrow[] = {(int)n, (int)incx, (int)incy};
  return ddot_(&narrow[0], x, &narrow[1], y, &narrow[2]);
}

void zdotu_(double complex* result, const int* n, const double complex* x, const int* incx, const double complex* y,
            const int* incy) {
  *result = 0;
  for (int i = 0; i < *n; i++) *result += x[i * *incx] * y[i * *incy];
}

static void* square_ramp(void* result) {
  *(double*)result = ddot_(RAMP_ARGUMENTS);
  return NULL;
}

double dasum_(const int* n, const double* x, const int* incx) {
  double result = x[(*n - 1) * *incx];
  pthread_t worker;
  CHECK(!pthread_create(&worker, NULL, square_ramp, &result) && !pthread_join(worker, NULL));
  return result;
}

// As in ACML, the bare name is a C interface.
double dasum(int n) { return n; }
