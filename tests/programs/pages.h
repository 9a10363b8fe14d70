#pragma once

#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "check.h"

// Some containers and kernels refuse perf_event_open altogether.
static inline int can_count_page_faults(void) {
  struct perf_event_attr event = {
      .type = PERF_TYPE_SOFTWARE, .size = sizeof event, .config = PERF_COUNT_SW_PAGE_FAULTS, .exclude_kernel = 1};
  return close((int)syscall(SYS_perf_event_open, &event, 0L, -1L, -1L, 0L)) == 0;
}

// Makes exactly so many page faults, in the calling function.
static inline __attribute__((always_inline)) void touch_pages(long pages) {
  const long page = sysconf(_SC_PAGESIZE);
  const size_t bytes = (size_t)(pages * page);
  // NOLINTNEXTLINE(modernize-use-nullptr): C includes this too
  char* memory = (char*)mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(memory != MAP_FAILED);
  madvise(memory, bytes, MADV_NOHUGEPAGE);
  for (long index = 0; index < pages; index++) ((volatile char*)memory)[index * page] = 1;
  munmap(memory, bytes);
}
