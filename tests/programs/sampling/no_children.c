// Starts no child, and treats SIGCHLD as fatal up to its very last moment.
// Right answer: exit status 0 and it finishes; wait() finds no child.

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

#include "check.h"

static void unexpected(int signal) {
  (void)signal;
  static const char text[] = "FAIL: SIGCHLD\n";
  _exit(write(1, text, sizeof text - 1) < 0 ? 2 : 1);
}

int main(void) {
  signal(SIGCHLD, unexpected);
  burn(0.05);
  CHECK(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
  return 0;
}
