// Closes every descriptor above 2, opens eight files of its own (which reuse the numbers), and computes for 1.2 s on
// stacks of many sizes. Right answer: the files get the numbers 3 to 10, and keep their content and offset.

#include <stdlib.h>
#include <string.h>

#include "check.h"

enum { first_file = 3, files = 8 };
static const char content[] = "0123456789";

NOINLINE int descend(int depth) {
  volatile char padding[5000];
  padding[0] = 1;
  if (depth > 0) return descend(depth - 1) + padding[0];
  burn(0.02);
  return 0;
}

static int new_file(void) {
  char path[] = "/tmp/close_fds.XXXXXX";
  const int file = mkstemp(path);
  unlink(path);
  CHECK(pwrite(file, content, sizeof content, 0) == sizeof content);
  return file;
}

static void check_untouched(int file) {
  char seen[2 * sizeof content];
  CHECK(lseek(file, 0, SEEK_CUR) == 0);
  CHECK(read(file, seen, sizeof seen) == sizeof content && memcmp(seen, content, sizeof content) == 0);
}

int main(void) {
  burn(0.05);
  for (int file = first_file; file < 4096; file++) close(file);
  for (int file = first_file; file < first_file + files; file++) CHECK(new_file() == file);
  for (int depth = 0; depth < 60; depth++) descend(depth);
  for (int file = first_file; file < first_file + files; file++) check_untouched(file);
  return 0;
}
