// An LP64 call whose 4-byte n is the last word before an unreadable page: reading it as
// 8 bytes faults. Calls: ddot_ 1 (n = 8).
#include <sys/mman.h>

#include "cases.h"

int main(void) {
  long page = sysconf(_SC_PAGESIZE);
  char* p = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(p != MAP_FAILED && !mprotect(p + page, page, PROT_NONE));
  int* n = (int*)(p + page) - 1;
  *n = 8;
  CHECK(ddot_(n, ramp, &unit, ramp, &unit) == ramp_dot_ramp);
  return 0;
}
