// Links no BLAS and no MPI, and probes for them as optional features, with weak
// references and dlsym(RTLD_DEFAULT). Every probe must find nothing. Calls: none.
#include "cases.h"

#pragma weak ddot_
int MPI_Init(int*, char***) __attribute__((weak));

int main(void) {
  CHECK(!dlerror());
  CHECK(!ddot_ && !MPI_Init);
  CHECK(!dlsym(RTLD_DEFAULT, "ddot_") && dlerror());
  CHECK(!dlsym(RTLD_DEFAULT, "MPI_Init") && dlerror());
  return 0;
}
