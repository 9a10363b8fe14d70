// main leaves through pthread_exit; the process ends when its one worker does.
// An extra background thread would keep it alive for ever, so a parent process
// watches it. Its exit handler needs the process's descriptors.
// Right answer: it ends within 5 s with status 0.

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "check.h"

static void* worker(void* argument) {
  burn(0.1);
  return argument;
}

static int null_file;
static void at_exit(void) {
  if (write(null_file, "x", 1) != 1) _exit(9);
}

int main(int argc, char** argv) {
  if (argc > 1) {
    pthread_t thread;
    null_file = open("/dev/null", O_WRONLY);
    atexit(at_exit);
    pthread_create(&thread, NULL, worker, NULL);
    pthread_exit(NULL);
  }
  pid_t child = fork();
  if (child == 0) _exit(execl("/proc/self/exe", argv[0], "child", (char*)NULL));
  int status = -1;
  for (double end = wall_seconds() + 5; wall_seconds() < end; usleep(10000))
    if (waitpid(child, &status, WNOHANG) == child) {
      CHECK(status == 0);
      return 0;
    }
  kill(child, SIGKILL);
  CHECK(!"the process outlived its last thread");
}
