// The system's BLAS comes with an RTLD_LOCAL plugin. Calls: dgemm_ 10.
#include "cases.h"

int main(void) {
  CHECK(run_plugin(open_beside("plugin_products.so", RTLD_NOW | RTLD_LOCAL), 10) == 10);
  return 0;
}
