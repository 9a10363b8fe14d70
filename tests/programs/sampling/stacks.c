// Usage: stacks MODE. Stacks that are awkward to sample; each mode computes for about 0.3 s.
//   recursion  at the bottom of 2,000 frames
//   handler    in a signal handler
//   backtrace  in backtrace(), which must keep giving the same frames
//   waits      beside a thread that makes one poll and one nanosleep, with no retry
//   threads    1,100 threads, one after another

#include <execinfo.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "check.h"

NOINLINE void work(void) { burn(0.3); }

NOINLINE int descend(int depth) {
  volatile int kept = depth;
  if (depth == 0) work();
  return depth == 0 ? 0 : descend(depth - 1) + kept;
}

static volatile sig_atomic_t last_signal;

NOINLINE void handler(int signal) {
  work();  // NOLINT(bugprone-signal-handler): it only reads a clock
  last_signal = signal;
}

NOINLINE void trace_back(void) {
  void *first[32], *frames[32];
  const int depth = backtrace(first, 32);
  for (const double end = cpu_seconds() + 0.3; cpu_seconds() < end;) {
    CHECK(backtrace(frames, 32) == depth && memcmp(first + 1, frames + 1, (depth - 1) * sizeof *frames) == 0);
  }
}

static void* wait_twice(void* argument) {
  int ends[2];
  CHECK(pipe(ends) == 0);
  const double start = wall_seconds();
  CHECK(poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, 400) == 0);
  CHECK(nanosleep(&(struct timespec){.tv_nsec = 400000000}, NULL) == 0);
  CHECK(wall_seconds() - start >= 0.8);
  return argument;
}

static void* spin_briefly(void* argument) {
  spin(1000);
  return argument;
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  pthread_t thread;
  if (strcmp(argv[1], "recursion") == 0) {
    CHECK(descend(2000) == 2000 * 2001 / 2);
  } else if (strcmp(argv[1], "handler") == 0) {
    signal(SIGUSR1, handler);
    raise(SIGUSR1);
    CHECK(last_signal == SIGUSR1);
  } else if (strcmp(argv[1], "backtrace") == 0) {
    trace_back();
  } else if (strcmp(argv[1], "waits") == 0) {
    CHECK(pthread_create(&thread, NULL, wait_twice, NULL) == 0);
    work();
    CHECK(pthread_join(thread, NULL) == 0);
  } else {
    for (int count = 0; count < 1100; count++) {
      CHECK(pthread_create(&thread, NULL, spin_briefly, NULL) == 0 && pthread_join(thread, NULL) == 0);
    }
  }
  return 0;
}
