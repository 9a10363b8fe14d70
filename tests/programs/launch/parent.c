// Usage: parent COMMAND...
// Runs the command and waits for it, as a site's own binding tool or a workflow driver does.

#include <spawn.h>
#include <sys/wait.h>

#include "check.h"

int main(int argc, char** argv) {
  pid_t child = 0;
  int status = 0;
  CHECK(argc > 1 && posix_spawnp(&child, argv[1], NULL, NULL, argv + 1, environ) == 0);
  CHECK(waitpid(child, &status, 0) == child && status == 0);
  return 0;
}
