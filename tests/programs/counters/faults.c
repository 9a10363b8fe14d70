// Makes known numbers of page faults in regions, in the way that its argument names.
#include <fcntl.h>
#include <perfint.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "pages.h"

static void touch_in(const char* region, long pages) {
  perfint_region_begin(region);
  touch_pages(pages);
  perfint_region_end(region);
}

// A thread's first pass through any code may fault on that code's own pages.
static void warm_up(void) {
  perfint_region_begin("warm-up");
  touch_in("inside warm-up", 1);
  perfint_region_end("warm-up");
}

static void nested(void) {
  touch_in("touch", 1000);
  touch_in("outer", 1);
  perfint_region_begin("outer");
  touch_pages(199);
  touch_in("touch", 300);
  perfint_region_end("outer");
  perfint_region_begin("empty");
  perfint_region_end("empty");
}

static pthread_barrier_t all_done;

static void* worker(void* hundreds) {
  warm_up();
  touch_in("loop", 100 * (long)hundreds);
  pthread_barrier_wait(&all_done);
  touch_pages(1);
  // Like the threads of a pool, the last is still there at exit.
  if ((long)hundreds == 4) pause();
  return NULL;
}

void threads(void) {
  pthread_t started[4];
  pthread_barrier_init(&all_done, NULL, 5);
  for (long index = 0; index < 4; index++)
    CHECK(pthread_create(&started[index], NULL, worker, (void*)(index + 1)) == 0);
  pthread_barrier_wait(&all_done);
  for (int index = 0; index < 3; index++) pthread_join(started[index], NULL);
}

NOINLINE static void faulting(void) {
  for (const double end = cpu_seconds() + 0.2; cpu_seconds() < end;) touch_pages(100);
}
NOINLINE static void computing(void) { burn(0.2); }

static void functions(void) {
  computing();
  faulting();
}

static void forks(void) {
  touch_in("parent", 700);
  const pid_t child = fork();
  if (child == 0) {
    warm_up();
    touch_in("child", 300);
    exit(0);
  }
  int status = 1;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

// Puts a pipe of its own in the place of every descriptor, perfint's included. Nobody may read it or close it.
static void takes_descriptors(void) {
  int ends[2];
  CHECK(pipe2(ends, O_NONBLOCK) == 0 && ends[0] == 3 && write(ends[1], "mine", 4) == 4);
  struct rlimit limit;
  getrlimit(RLIMIT_NOFILE, &limit);
  printf("%ld\n", (long)limit.rlim_cur);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  int taken = 0;
  for (int descriptor = 5; descriptor < 8192; descriptor++) {
    if (fcntl(descriptor, F_GETFD) >= 0) taken = dup2(ends[0], descriptor);
  }
  touch_in("touch", 100);
  char text[8];
  CHECK(taken > 0 && read(taken, text, sizeof text) == 4);
}

static void frequent(void) {
  for (int call = 0; call < 300000; call++) {
    perfint_region_begin("tiny");
    perfint_region_end("tiny");
  }
}

static void many_regions(void) {
  for (int number = 1; number <= 200; number++) {
    char name[16];
    snprintf(name, sizeof name, "%d", number);
    touch_in(name, number);
  }
}

int main(int count, char** words) {
  const struct {
    const char* name;
    void (*run)(void);
  } ways[] = {{"nested", nested},
              {"threads", threads},
              {"functions", functions},
              {"forks", forks},
              {"frequent", frequent},
              {"many_regions", many_regions},
              {"takes_descriptors", takes_descriptors}};
  warm_up();
  for (size_t way = 0; count == 2 && way < sizeof ways / sizeof *ways; way++) {
    if (strcmp(words[1], ways[way].name) != 0) continue;
    ways[way].run();
    return 0;
  }
  return 2;
}
