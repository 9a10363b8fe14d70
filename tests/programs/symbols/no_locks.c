// Preloaded, it stands for a file system whose locks fail with the error number in LOCK_ERROR.
#include <errno.h>
#include <stdlib.h>

int flock(int descriptor, int operation) {
  (void)descriptor;
  (void)operation;
  errno = atoi(getenv("LOCK_ERROR"));
  return -1;
}
