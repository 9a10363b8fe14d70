// Starts children in three ways: fork with exit() (which runs inherited exit handlers),
// system(), and a final exec of a shell that burns CPU (an inherited ITIMER_PROF kills it).
// Calls: ddot_ 5 in the parent before the exec; 1 in the forked child.
#include <sys/wait.h>

#include "cases.h"

static void dots(int calls) {
  while (calls--) CHECK(ddot_(RAMP_ARGUMENTS) == ramp_dot_ramp);
}

int main(int argc, char** argv) {
  int status;
  dots(3);
  pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    dots(1);
    exit(0);
  }
  CHECK(waitpid(child, &status, 0) == child && status == 0);
  CHECK(system("test \"$(echo hello 2>&1)\" = hello") == 0);
  dots(2);
  if (argc > 1 && !strcmp(argv[1], "noexec")) return 0;
  execlp("sh", "sh", "-c", "i=0; while [ $i -lt 100000 ]; do i=$((i+1)); done", (char*)NULL);
  return 1;
}
