// The executable links toy BLAS A, the plugin toy BLAS B. With "deep" (RTLD_DEEPBIND) the
// plugin must reach B; with "plain" the executable's A comes first in its scope.
// Calls: ddot_ 5 (1 from the executable, 4 from the plugin).
#include "cases.h"

int main(int argc, char** argv) {
  CHECK(argc == 2);
  int deep = !strcmp(argv[1], "deep");
  CHECK(ddot_(RAMP_ARGUMENTS) == 1000 + ramp_dot_ramp);
  void* p = open_beside("plugin_b.so", RTLD_LAZY | (deep ? RTLD_DEEPBIND : 0));
  CHECK(run_plugin(p, 4) == (deep ? 2000 : 1000));
  return 0;
}
