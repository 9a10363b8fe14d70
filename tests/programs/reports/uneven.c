// Usage: uneven SECONDS SECONDS. Each of two OpenMP threads uses so much CPU time.
#include <stdlib.h>

#include "check.h"

NOINLINE static void share_out(char** seconds) {
#pragma omp parallel for num_threads(2) schedule(static)
  for (int part = 0; part < 2; part++) burn(atof(seconds[part]));
}

int main(int count, char** words) {
  CHECK(count == 3);
  share_out(words + 1);
  return 0;
}
