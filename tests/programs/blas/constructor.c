// A plugin calls BLAS in its constructor and registers itself; dlsym is never called.
// Calls: ddot_ 5 (2 in the constructor, 3 afterwards).
#include "cases.h"

static int (*registered)(int);
void register_plugin(int (*f)(int)) { registered = f; }
int main(void) {
  open_beside("plugin_ctor.so", RTLD_NOW);
  CHECK(registered && registered(3) == 1000);
  return 0;
}
