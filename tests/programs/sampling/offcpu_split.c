// Ten rounds of: compute 45 ms, sleep 30 ms, wait 20 ms on a condition variable,
// compute 5 ms. Optional argument: the number of rounds.
// Right answer: on an idle machine 1.0 s of wall time, split 45% compute(),
// 30% nap(), 20% await(), 5% after_wait(). None of the waiting belongs to after_wait().

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "check.h"

NOINLINE void compute(void) { burn(0.045); }
NOINLINE void after_wait(void) { burn(0.005); }
NOINLINE void nap(void) { CHECK(!usleep(30000)); }
NOINLINE void await(void) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  static pthread_cond_t never_signalled = PTHREAD_COND_INITIALIZER;
  const struct timespec deadline = deadline_in(20000000);
  pthread_mutex_lock(&mutex);
  while (pthread_cond_timedwait(&never_signalled, &mutex, &deadline) != ETIMEDOUT) {
  }
  pthread_mutex_unlock(&mutex);
}

int main(int argc, char** argv) {
  int rounds = argc > 1 ? atoi(argv[1]) : 10;
  double start = wall_seconds();
  for (int round = 0; round < rounds; round++) {
    compute();
    nap();
    await();
    after_wait();
  }
  CHECK(wall_seconds() - start > 0.099 * rounds);
  return 0;
}
