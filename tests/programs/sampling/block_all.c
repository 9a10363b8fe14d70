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
  struct timespec ms = {0, 1000000};
  struct signalfd_siginfo info;
  sigfillset(&all);
  sigemptyset(&none);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  int fd = signalfd(-1, &all, SFD_NONBLOCK);
  work();
  int waited = sigtimedwait(&all, NULL, &ms) > 0;
  work();
  int got = read(fd, &info, sizeof info) > 0;
  work();
  int interrupted = ppoll(NULL, 0, &ms, &none) < 0;
  CHECK(!(waited || got || interrupted));
  return 0;
}
