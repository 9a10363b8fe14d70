// Blocks every signal, then three times computes for 0.1 s and looks for
// signals: with sigtimedwait, with a signalfd, and with ppoll on an empty mask.
// Right answer: no signal is ever seen. A profile should show 0.3 s in work().

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/signalfd.h>

#include "check.h"

NOINLINE void work(void) { burn(0.1); }

int main(void) {
  sigset_t all, none;
  struct timespec millisecond = {0, 1000000};
  struct signalfd_siginfo info;
  sigfillset(&all);
  sigemptyset(&none);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  int signal_file = signalfd(-1, &all, SFD_NONBLOCK);
  work();
  CHECK(sigtimedwait(&all, NULL, &millisecond) == -1);
  work();
  CHECK(read(signal_file, &info, sizeof info) == -1);
  work();
  CHECK(ppoll(NULL, 0, &millisecond, &none) == 0);
  return 0;
}
