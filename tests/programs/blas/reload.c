// Loads, uses and unloads plugins on two different BLAS in turn, 100 times. The second
// usually lands at the first one's address. Each BLAS must really be unloaded.
// Calls: ddot_ 200.
#include "cases.h"

int main(void) {
  for (int i = 0; i < 100; i++) {
    void* h = open_beside(i % 2 ? "plugin_b.so" : "plugin_a.so", RTLD_NOW);
    CHECK(run_plugin(h, 2) == (i % 2 ? 2000 : 1000));
    CHECK(dlclose(h) == 0);
    CHECK(!dlopen(i % 2 ? "toy_b.so" : "toy_a.so", RTLD_NOW | RTLD_NOLOAD));
  }
  return 0;
}
