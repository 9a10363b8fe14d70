// A library that overrides ddot_, adds 0.5 and forwards with dlsym(RTLD_NEXT), which
// depends on who calls dlsym. Used by rtld_next.c.
#include "cases.h"

double ddot_(const int* n, const double* x, const int* ix, const double* y, const int* iy) {
  static int depth;
  Dot* next = (Dot*)dlsym(RTLD_NEXT, "ddot_");
  CHECK(next && depth++ == 0);
  double r = next(n, x, ix, y, iy) + 0.5;
  depth--;
  return r;
}
