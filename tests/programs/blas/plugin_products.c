// A plugin linked against the system's BLAS. plugin_run(k) makes k dgemm_ calls and returns an element of their
// result, 10.
#include "cases.h"

int plugin_run(int calls) {
  const int two = 2;
  const double one = 1, zero = 0;
  double c[4] = {0};
  while (calls--) dgemm_("N", "N", &two, &two, &two, &one, ramp, &two, ramp, &two, &zero, c, &two, 1, 1);
  return (int)c[1];
}
