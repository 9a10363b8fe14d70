// Needs BLIS or MKL. Two products of 1 by 2 by 3 and one of 2 by 2 by 2, which is 40 flops, through each interface.
// Calls: dgemm_batch_ 1, cblas_dgemm_batch 1, daxpby_ 1.
#include "cases.h"

int main(void) {
  void (*fortran)(const char*, const char*, const int*, const int*, const int*, const double*, const double**,
                  const int*, const double**, const int*, const double*, double**, const int*, const int*, const int*) =
      dlsym(RTLD_DEFAULT, "dgemm_batch_");
  void (*cblas)(int, const int*, const int*, const int*, const int*, const int*, const double*, const double**,
                const int*, const double**, const int*, const double*, double**, const int*, int, const int*) =
      dlsym(RTLD_DEFAULT, "cblas_dgemm_batch");
  void (*axpby)(const int*, const double*, const double*, const int*, const double*, double*, const int*) =
      dlsym(RTLD_DEFAULT, "daxpby_");
  CHECK(fortran && cblas && axpby);

  const int groups = 2, sizes[] = {2, 1}, m[] = {1, 2}, n[] = {2, 2}, k[] = {3, 2}, untransposed[] = {111, 111};
  const double ones[] = {1, 1}, *inputs[] = {ramp, ramp, ramp};
  double c[3][4] = {{0}}, *outputs[] = {c[0], c[1], c[2]};
  fortran("NN", "NN", m, n, k, ones, inputs, m, inputs, k, ones, outputs, m, &groups, sizes);
  cblas(102, untransposed, untransposed, m, n, k, ones, inputs, m, inputs, k, ones, outputs, m, groups, sizes);
  axpby(&unit, ones, ramp, &unit, ones, c[1], &unit);
  CHECK(c[0][0] == 28 && c[1][0] == 29 && c[2][0] == 14);
  return 0;
}
