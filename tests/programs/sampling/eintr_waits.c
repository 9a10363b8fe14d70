// Usage: eintr_waits SECONDS. For that long each, alternates short bursts of work with five waits that SA_RESTART does
// not restart. Right answer: no wait returns EINTR.

#include <errno.h>
#include <poll.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "check.h"

static sem_t never_posted;
static int empty_epoll;

static void in_nanosleep(void) { CHECK(nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL) == 0); }
static void in_poll(void) { CHECK(poll(NULL, 0, 1) == 0); }
static void in_select(void) { CHECK(select(0, NULL, NULL, NULL, &(struct timeval){.tv_usec = 20}) == 0); }
static void in_epoll_wait(void) { CHECK(epoll_wait(empty_epoll, &(struct epoll_event){0}, 1, 1) == 0); }
static void in_sem_timedwait(void) {
  const struct timespec deadline = deadline_in(20000);
  CHECK(sem_timedwait(&never_posted, &deadline) == -1 && errno == ETIMEDOUT);
}

static void alternate(long rounds_of_work, void (*wait)(void), double seconds) {
  for (const double end = wall_seconds() + seconds; wall_seconds() < end; wait()) spin(rounds_of_work);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  const double seconds = atof(argv[1]);
  empty_epoll = epoll_create1(0);
  sem_init(&never_posted, 0, 0);
  // A burst lasts about as long as its wait.
  alternate(30000, in_nanosleep, seconds);
  alternate(1000000, in_poll, seconds);
  alternate(30000, in_select, seconds);
  alternate(30000, in_sem_timedwait, seconds);
  alternate(1000000, in_epoll_wait, seconds);
  return 0;
}
