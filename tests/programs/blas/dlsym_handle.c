// Calls ddot_ through dlsym(handle), as ctypes and Julia do. Calls: ddot_ 6.
#include "cases.h"

int main(void) {
  Dot* f = (Dot*)dlsym(open_beside("toy_a.so", RTLD_LAZY), "ddot_");
  CHECK(f);
  for (int i = 0; i < 6; i++) CHECK(f(RAMP_ARGUMENTS) == 1000 + ramp_dot_ramp);
  return 0;
}
