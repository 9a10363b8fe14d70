// dlopen finds a bare name through its CALLER's RUNPATH, and expands $ORIGIN to its
// caller's directory. A dlopen wrapper that becomes the caller breaks both.
// Calls: ddot_ 3.
#include "cases.h"

int main(void) {
  void *a = dlopen("plugin_a.so", RTLD_NOW), *b = dlopen("$ORIGIN/plugin_b.so", RTLD_NOW);
  CHECK(a && b);
  CHECK(run_plugin(a, 1) == 1000 && run_plugin(b, 2) == 2000);
  return 0;
}
