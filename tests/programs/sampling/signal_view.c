// Uses SIGURG, signal stacks and errno as its own, between bursts of work. With an argument it is the image that
// the first one has executed. Right answer: everything reads as it was set.

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include "check.h"

static volatile sig_atomic_t handled;
static void count(int signal) { handled += signal == SIGURG; }

static int is_blocked(void) {
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, NULL, &mask);
  return sigismember(&mask, SIGURG);
}

static void set_blocked(int how) {
  sigset_t urgent;
  sigemptyset(&urgent);
  sigaddset(&urgent, SIGURG);
  CHECK(sigprocmask(how, &urgent, NULL) == 0);
}

static void* inherits_mask(void* argument) {
  CHECK(is_blocked());
  return argument;
}

static void check_signal_stack(void) {
  stack_t seen;
  CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_flags == SS_DISABLE);
  static char memory[1 << 16];
  const stack_t own = {.ss_sp = memory, .ss_size = sizeof memory}, none = {.ss_flags = SS_DISABLE};
  CHECK(sigaltstack(&own, &seen) == 0 && seen.ss_flags == SS_DISABLE);
  burn(0.03);
  CHECK(sigaltstack(&none, &seen) == 0 && seen.ss_sp == memory);
  CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_flags == SS_DISABLE);
}

static void check_pending_signal(void) {
  CHECK(!is_blocked() && signal(SIGURG, count) == SIG_DFL);
  set_blocked(SIG_BLOCK);
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, inherits_mask, NULL) == 0 && pthread_join(thread, NULL) == 0);
  raise(SIGURG);
  burn(0.03);
  sigset_t pending;
  CHECK(sigpending(&pending) == 0 && sigismember(&pending, SIGURG) && handled == 0 && is_blocked());
  set_blocked(SIG_UNBLOCK);
  CHECK(handled == 1 && !is_blocked());
  kill(getpid(), SIGURG);
  CHECK(handled == 2);
}

NOINLINE void after_unblocking(void) {
  errno = EDOM;
  burn(0.2);
  CHECK(errno == EDOM && handled == 2);
}

int main(int argc, char** argv) {
  CHECK(errno == 0);
  if (argc > 1) {
    CHECK(is_blocked() && signal(SIGURG, SIG_DFL) == SIG_IGN);
    return 0;
  }
  check_signal_stack();
  check_pending_signal();
  after_unblocking();
  signal(SIGURG, SIG_IGN);
  set_blocked(SIG_BLOCK);
  execl("/proc/self/exe", argv[0], "again", (char*)NULL);
  return 1;
}
