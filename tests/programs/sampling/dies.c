// Usage: dies WAY. Computes for 1.5 s in work(), then ends by WAY: kill, term, segv, overflow (of the stack), abort,
// or _exit (with status 3).

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "check.h"

NOINLINE void work(void) { burn(1.5); }

NOINLINE long bottomless(long depth) {
  volatile char padding[1000];
  padding[0] = 1;
  return depth < 0 ? 0 : bottomless(depth + 1) + padding[0];
}

static void await_death_by(int signal) {
  kill(getpid(), signal);
  sleep(5);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  const char* way = argv[1];
  volatile int* volatile null = NULL;
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 20, 1 << 20});
  work();
  if (strcmp(way, "kill") == 0) await_death_by(SIGKILL);
  if (strcmp(way, "term") == 0) await_death_by(SIGTERM);
  if (strcmp(way, "segv") == 0) *null = 1;
  if (strcmp(way, "overflow") == 0) bottomless(0);
  if (strcmp(way, "abort") == 0) abort();
  CHECK(strcmp(way, "_exit") == 0);
  _exit(3);
}
