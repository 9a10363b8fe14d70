// Loads a plug-in by bare name, found only through this program's RUNPATH.
// dlopen searches the RUNPATH of its caller, so a wrapper around dlopen breaks
// it. Right answer: the plug-in loads.

#include <dlfcn.h>

#include "check.h"

int main(void) {
  CHECK(dlopen("libplugin.so", RTLD_NOW));
  return 0;
}
