#pragma once

#include <sys/mman.h>

#include "check.h"

// Makes exactly so many page faults, in the calling function.
static inline __attribute__((always_inline)) void touch_pages(long pages) {
  const long page = sysconf(_SC_PAGESIZE);
  const size_t bytes = (size_t)(pages * page);
  char* memory = (char*)mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(memory != MAP_FAILED);
  madvise(memory, bytes, MADV_NOHUGEPAGE);
  for (long index = 0; index < pages; index++) ((volatile char*)memory)[index * page] = 1;
  munmap(memory, bytes);
}
