// Replaces itself with exec 40 times. Each image computes for 10 ms; every
// second one does so with all signals blocked and passes that mask on. Each
// image also forks a child that leaves through exit(). The last image runs
// with an empty environment. Right answer: the chain ends with status 0.

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "check.h"

int main(int argc, char** argv) {
  int left = argc > 1 ? atoi(argv[1]) : 40, status;
  sigset_t set;
  sigemptyset(&set);
  sigprocmask(SIG_SETMASK, &set, NULL);
  if (left == 0) return 0;
  pid_t child = fork();
  if (child == 0) {
    burn(0.002);
    exit(7);
  }
  CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 7);
  sigfillset(&set);
  if (left % 2) sigprocmask(SIG_SETMASK, &set, NULL);
  burn(0.01);
  char next[16], *args[] = {argv[0], next, NULL}, *empty[] = {NULL};
  snprintf(next, sizeof next, "%d", left - 1);
  execve("/proc/self/exe", args, left == 1 ? empty : environ);
  CHECK(!"exec");
}
