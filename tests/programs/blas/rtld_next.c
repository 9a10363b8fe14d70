// Reaches a toy BLAS through next_shim.c, one BLAS layered on another.
// Calls: ddot_ 4 (each forwarded once by the shim, which is not a second call).
#include "cases.h"

int main(void) {
  for (int i = 0; i < 4; i++) CHECK(ddot_(RAMP_ARGUMENTS) == 1000.5 + ramp_dot_ramp);
  return 0;
}
