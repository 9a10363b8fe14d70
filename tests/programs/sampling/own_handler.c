// Installs its own handler for SIGPROF, SIGURG and every real-time signal,
// raises each once, and computes for 0.3 s.
// Right answer: every handler runs exactly once, and no handler was installed
// before the program's own.

#include <signal.h>

#include "check.h"

static volatile sig_atomic_t hits[NSIG];
static void count(int number) { hits[number]++; }
static int is_used(int number) { return number == SIGPROF || number == SIGURG || number >= SIGRTMIN; }

int main(void) {
  int foreign = 0;
  for (int number = 1; number <= SIGRTMAX; number++) {
    struct sigaction own = {.sa_handler = count}, old;
    if (!is_used(number) || sigaction(number, &own, &old)) continue;
    if (old.sa_handler != SIG_DFL && old.sa_handler != SIG_IGN) foreign = number;
    raise(number);
  }
  burn(0.3);
  for (int number = 1; number <= SIGRTMAX; number++) CHECK(hits[number] == is_used(number));
  CHECK(!foreign);
  return 0;
}
