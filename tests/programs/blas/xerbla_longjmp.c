// Overrides xerbla_ and leaves a failing dgemm_ by longjmp, so that call never returns.
// Later calls, from the same and from a deeper frame, are not nested in it.
// Calls: dgemm_ 1, ddot_ 4.
#include <setjmp.h>

#include "cases.h"

static jmp_buf back;

void xerbla_(const char* name, const int* info, size_t len) {
  (void)name;
  (void)info;
  (void)len;
  longjmp(back, 1);
}

NOINLINE static void deeper(void) {
  volatile char untouched[4096];
  untouched[0] = 0;
  for (int i = 0; i < 2; i++) CHECK(ddot_(RAMP_ARGUMENTS) == ramp_dot_ramp + untouched[0]);
}

int main(void) {
  static const int bad = -1;
  static double c[1];
  if (!setjmp(back)) {
    dgemm_("N", "N", &bad, &unit, &unit, ramp, ramp, &unit, ramp, &unit, ramp, c, &unit, 1, 1);
    CHECK(!"xerbla_ was not called");
  }
  deeper();
  for (int i = 0; i < 2; i++) CHECK(ddot_(RAMP_ARGUMENTS) == ramp_dot_ramp);
  return 0;
}
