// Two RTLD_LOCAL plugins, one on an LP64 and one on an ILP64 BLAS with the same symbol
// names. Each must reach its own, also by a tail call. Argument "lazy": RTLD_LAZY.
// Calls: ddot_ 9 (4 to the LP64 library, 5 to the ILP64 one).
#include "cases.h"

int main(int argc, char** argv) {
  int flags = RTLD_LOCAL | (argc > 1 && !strcmp(argv[1], "lazy") ? RTLD_LAZY : RTLD_NOW);
  void *a = open_beside("plugin_a.so", flags), *b = open_beside("plugin_b.so", flags);
  CHECK(run_plugin(a, 3) == 1000);
  CHECK(run_plugin(b, 4) == 2000);
  CHECK(((double (*)(void))dlsym(a, "plugin_tail"))() == 1000 + ramp_dot_ramp);
  CHECK(((double (*)(void))dlsym(b, "plugin_tail"))() == 2000 + ramp_dot_ramp);
  return 0;
}
