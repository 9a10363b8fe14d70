// A library whose constructor starts a thread that makes one call, and waits for it.
#include <pthread.h>

#include "cases.h"

static void* call_once(void* unused) {
  CHECK(ddot_(RAMP_ARGUMENTS) == 1000 + ramp_dot_ramp);
  return unused;
}

void call_from_new_thread(void) {
  pthread_t thread;
  CHECK(!pthread_create(&thread, NULL, call_once, NULL) && !pthread_join(thread, NULL));
}

__attribute__((constructor)) static void start(void) { call_from_new_thread(); }
