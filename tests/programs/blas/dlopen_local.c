// The only BLAS in the process is a dependency of an RTLD_LOCAL plugin, as under Python.
// Calls: ddot_ 5.
#include "cases.h"

int main(void) {
  CHECK(run_plugin(open_beside("plugin_a.so", RTLD_NOW | RTLD_LOCAL), 5) == 1000);
  return 0;
}
