// Calls a BLAS named on the link line. Built lazy, -z now, -fno-plt, non-PIE and static.
// Calls: ddot_ 10.
#include "cases.h"

int main(void) {
  for (int i = 0; i < 10; i++) CHECK(ddot_(RAMP_ARGUMENTS) == ramp_dot_ramp);
  return 0;
}
