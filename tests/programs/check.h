// A test program checks its own results, and exits 0 only if they are right.
#pragma once

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define CHECK(condition)                                                   \
  do {                                                                     \
    if (!(condition)) {                                                    \
      fprintf(stderr, "FAIL %s:%d: %s\n", __FILE__, __LINE__, #condition); \
      _exit(1);                                                            \
    }                                                                      \
  } while (0)

// Keeps a function as a frame of its own, under its own name.
#ifdef __clang__
#define NOINLINE __attribute__((noinline))
#else
#define NOINLINE __attribute__((noipa))
#endif

static inline double clock_seconds(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
static inline double wall_seconds(void) { return clock_seconds(CLOCK_MONOTONIC); }
static inline double cpu_seconds(void) { return clock_seconds(CLOCK_THREAD_CPUTIME_ID); }

// For the waits that take a time of day.
static inline struct timespec deadline_in(long nanoseconds) {
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_nsec += nanoseconds;
  deadline.tv_sec += deadline.tv_nsec / 1000000000;
  deadline.tv_nsec %= 1000000000;
  return deadline;
}

// Both are inlined, so that the time lands in the calling function.
static inline __attribute__((always_inline)) void spin(long rounds) {
  for (long round = 0; round < rounds; round++) __asm__ volatile("");
}
static inline __attribute__((always_inline)) void burn(double seconds) {
  for (const double end = cpu_seconds() + seconds; cpu_seconds() < end;) spin(200000);
}
