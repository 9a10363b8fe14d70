// For a BLAS with 64-bit integers. Calls: dgemm_ 1 and cblas_dgemm 1, both 2 by 1 by 4.
#include <stdint.h>

#include "check.h"

void dgemm_(const char*, const char*, const int64_t*, const int64_t*, const int64_t*, const double*, const double*,
            const int64_t*, const double*, const int64_t*, const double*, double*, const int64_t*, size_t, size_t);
void cblas_dgemm(int, int, int, int64_t, int64_t, int64_t, double, const double*, int64_t, const double*, int64_t,
                 double, double*, int64_t);

int main(void) {
  const int64_t m = 2, n = 1, k = 4;
  const double a[8] = {1, 2, 3, 4, 5, 6, 7, 8}, one = 1;
  double c[2] = {0, 0};
  dgemm_("N", "N", &m, &n, &k, &one, a, &m, a, &k, &one, c, &m, 1, 1);
  cblas_dgemm(102, 111, 111, m, n, k, 1, a, m, a, k, 1, c, m);
  CHECK(c[0] == 100 && c[1] == 120);
  return 0;
}
