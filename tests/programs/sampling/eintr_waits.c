// Alternates short bursts of work with five waits that SA_RESTART does not
// restart, and never retries them. Optional argument: seconds per wait kind.
// Right answer: no wait returns EINTR.

#include <errno.h>
#include <poll.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "check.h"

int main(int argc, char** argv) {
  const char* name[] = {"nanosleep", "poll", "select", "sem_timedwait", "epoll_wait"};
  double seconds = argc > 1 ? atof(argv[1]) : 0.3;
  int ep = epoll_create1(0), total = 0;
  sem_t sem;
  sem_init(&sem, 0, 0);
  for (int k = 0; k < 5; k++) {
    int calls = 0, interrupted = 0;
    for (double end = wall_seconds() + seconds; wall_seconds() < end; calls++) {
      struct timespec ts = {0, 20000};
      struct timeval tv = {0, 20};
      struct epoll_event ev;
      int r;
      spin(k == 1 || k == 4 ? 1000000 : 30000);
      if (k == 0)
        r = nanosleep(&ts, NULL);
      else if (k == 1)
        r = poll(NULL, 0, 1);
      else if (k == 2)
        r = select(0, NULL, NULL, NULL, &tv);
      else if (k == 3) {
        ts = deadline_in(20000);
        r = sem_timedwait(&sem, &ts);
      } else
        r = epoll_wait(ep, &ev, 1, 1);
      interrupted += r < 0 && errno == EINTR;
    }
    printf("%s %d/%d  ", name[k], interrupted, calls);
    total += interrupted;
  }
  CHECK(total == 0);
  return 0;
}
