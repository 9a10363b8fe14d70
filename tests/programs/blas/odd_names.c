// Calls: ddot 5, under five names; zdotu 1, of length 2; dasum 1, whose worker thread's ddot_ is not the program's.
#include <complex.h>

#include "cases.h"

Dot ddot, DDOT, ddot_64_, scipy_ddot_64_;
double scipy_cblas_ddot64_(long n, const double* x, long incx, const double* y, long incy);
void zdotu_(double complex*, const int*, const double complex*, const int*, const double complex*, const int*);
double dasum_(const int* n, const double* x, const int* incx);
double dasum(int n);
long dcopy(long, long, long, long, long, long, long, long);
double DSCAL(double x, int times);
double dsum_(int first, double second);

int main(void) {
  Dot* const spellings[] = {ddot, DDOT, ddot_64_, scipy_ddot_64_};
  for (int i = 0; i < 4; i++) CHECK(spellings[i](RAMP_ARGUMENTS) == ramp_dot_ramp);
  CHECK(scipy_cblas_ddot64_(8, ramp, 1, ramp, 1) == ramp_dot_ramp);

  const int two = 2;
  const double complex z[2] = {I, 2};
  double complex result = 0;
  zdotu_(&result, &two, z, &unit, z, &unit);
  CHECK(result == 3);
  CHECK(dasum_(&ramp_length, ramp, &unit) == ramp_dot_ramp);

  CHECK(dasum(3) == 3 && dcopy(1, 2, 3, 4, 5, 6, 7, 8) == 36 && DSCAL(1.5, 2) == 3 && dsum_(1, 0.5) == 1.5);
  return 0;
}
