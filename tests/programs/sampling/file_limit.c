// Lowers its file-size limit to zero and computes for 1.5 s, writing no file.
// A write to a regular file by anything else in the process raises SIGXFSZ.
// Right answer: exit status 0. It prints nothing: stdout may be a file.

#include <sys/resource.h>

#include "check.h"

int main(void) {
  struct rlimit none = {0, 0};
  CHECK(!setrlimit(RLIMIT_FSIZE, &none));
  burn(1.5);
  return 0;
}
