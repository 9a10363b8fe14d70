// Resets every signal to SIG_DFL, as daemons and launchers do, then computes
// for 0.3 s. With the argument "raw" it uses the system call directly, as some
// language runtimes do. Right answer: it survives.

#include <signal.h>
#include <string.h>
#include <sys/syscall.h>

#include "check.h"

int main(int argc, char** argv) {
  long default_action[4] = {0};
  for (int number = 1; number <= SIGRTMAX; number++) {
    if (argc > 1 && strcmp(argv[1], "raw") == 0)
      syscall(SYS_rt_sigaction, number, default_action, NULL, 8);
    else
      signal(number, SIG_DFL);
  }
  burn(0.3);
  return 0;
}
