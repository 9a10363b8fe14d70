// touch_pages PAGES: region "touch" takes one page fault for each page, and then region "sleep" lasts 50 ms or more.
#include <perfint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "check.h"

int main(int argc, char** argv) {
  CHECK(argc == 2 && strspn(argv[1], "0123456789") == strlen(argv[1]));
  const size_t page = (size_t)sysconf(_SC_PAGESIZE), bytes = page * (size_t)atol(argv[1]);
  volatile char* memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(memory != MAP_FAILED);
  madvise((void*)memory, bytes, MADV_NOHUGEPAGE);
  puts("TABLE,this line is the program's, and must not reach the report");

  perfint_region_begin("touch");
  for (size_t at = 0; at < bytes; at += page) memory[at] = 1;
  perfint_region_end("touch");

  perfint_region_begin("sleep");
  usleep(50000);
  perfint_region_end("sleep");
  return 0;
}
