// Library for early_thread.c: starts a worker from its constructor, as a BLAS
// thread pool does. The worker computes for 0.3 s.

#include <pthread.h>

#include "check.h"

static pthread_t worker;
static int token;
NOINLINE void* early_work(void* arg) {
  burn(0.3);
  return arg;
}

__attribute__((constructor)) static void start(void) { pthread_create(&worker, NULL, early_work, &token); }
int early_join(void) {
  void* result;
  return !pthread_join(worker, &result) && result == &token;
}
