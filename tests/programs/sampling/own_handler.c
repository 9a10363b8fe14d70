// Installs its own handler for SIGPROF, SIGURG and every real-time signal,
// raises each once, and computes for 0.3 s.
// Right answer: every handler runs exactly once, and no handler was installed
// before the program's own.

#include <signal.h>

#include "check.h"

static volatile sig_atomic_t hits[NSIG];
static void count(int s) { hits[s]++; }
static int used(int s) { return s == SIGPROF || s == SIGURG || s >= SIGRTMIN; }

int main(void) {
  int foreign = 0;
  for (int s = 1; s <= SIGRTMAX; s++) {
    struct sigaction sa = {.sa_handler = count}, old;
    if (!used(s) || sigaction(s, &sa, &old)) continue;
    if (old.sa_handler != SIG_DFL && old.sa_handler != SIG_IGN) foreign = s;
    raise(s);
  }
  burn(0.3);
  for (int s = 1; s <= SIGRTMAX; s++) CHECK(hits[s] == used(s));
  CHECK(!foreign);
  return 0;
}
