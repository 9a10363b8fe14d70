// Closes every descriptor above 2, opens eight files of its own (which reuse
// the numbers), and computes for 1.2 s on stack frames of many sizes.
// Right answer: the files get numbers 3..10 and keep their content and offset.

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "check.h"

NOINLINE int deep(int n) {
  volatile char pad[5000];
  pad[0] = 1;
  if (n) return deep(n - 1) + pad[0];
  burn(0.02);
  return 0;
}

int main(void) {
  int fd[8];
  burn(0.05);
  for (int i = 3; i < 4096; i++) close(i);
  for (int i = 0; i < 8; i++) {
    char path[] = "/tmp/close_fds.XXXXXX";
    fd[i] = mkstemp(path);
    unlink(path);
    CHECK(pwrite(fd[i], "0123456789", 10, 0) == 10);
  }
  for (int i = 0; i < 60; i++) deep(i);
  int damaged = 0;
  for (int i = 0; i < 8; i++) {
    char text[11] = "";
    struct stat st = {0};
    long offset = lseek(fd[i], 0, SEEK_CUR);
    fstat(fd[i], &st);
    if (pread(fd[i], text, 10, 0) != 10 || strcmp(text, "0123456789") != 0 || offset || st.st_size != 10)
      damaged++, printf("[fd %d offset %ld size %ld] ", fd[i], offset, (long)st.st_size);
  }
  CHECK(!damaged);
  CHECK(fd[0] == 3 && fd[7] == 10);
  return 0;
}
