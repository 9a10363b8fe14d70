// Like FlexiBLAS, it tries out its back end on the program's main thread as it is loaded.
#include "cases.h"

void flexiblas_get_version(int* major, int* minor, int* patch) { *major = 3, *minor = 4, *patch = 5; }

double ddot_(const int* n, const double* x, const int* incx, const double* y, const int* incy) {
  double sum = 0;
  for (int i = 0; i < *n; i++) sum += x[i * *incx] * y[i * *incy];
  return sum;
}

__attribute__((constructor)) static void probe_back_end(void) {
  Dot* volatile routine = ddot_;
  CHECK(routine(RAMP_ARGUMENTS) == ramp_dot_ramp);
}
