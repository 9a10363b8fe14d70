// Usage: dies MODE. A child computes for 1.5 s in work(), then ends by MODE:
// kill, term, segv, overflow (of the stack), abort, or _exit.
// Right answer: the parent sees exactly that ending. A profile of the child
// shows about 1.5 s in work().

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "check.h"

NOINLINE void work(void) { burn(1.5); }
NOINLINE long bottomless(long n) {
  volatile char pad[1000];
  pad[0] = 1;
  return n < 0 ? 0 : bottomless(n + 1) + pad[0];
}
int main(int argc, char** argv) {
  static const struct {
    const char* name;
    int signal;
  } modes[] = {{"kill", SIGKILL},     {"term", SIGTERM},  {"segv", SIGSEGV},
               {"overflow", SIGSEGV}, {"abort", SIGABRT}, {"_exit", 0}};
  int m = 0, status;
  while (m < 6 && (argc < 2 || strcmp(argv[1], modes[m].name) != 0)) m++;
  CHECK(m < 6);
  if (argc > 2) {
    struct rlimit no_core = {0, 0}, stack = {1 << 20, 1 << 20};
    volatile int* volatile null = NULL;
    setrlimit(RLIMIT_CORE, &no_core);
    setrlimit(RLIMIT_STACK, &stack);
    work();
    if (m < 2) kill(getpid(), modes[m].signal), sleep(5);
    if (m == 2) *null = 1;
    if (m == 3) bottomless(0);
    if (m == 4) abort();
    _exit(3);
  }
  pid_t child = fork();
  if (child == 0) _exit(execl("/proc/self/exe", argv[0], argv[1], "child", (char*)NULL));
  waitpid(child, &status, 0);
  CHECK(modes[m].signal ? WIFSIGNALED(status) && WTERMSIG(status) == modes[m].signal
                        : WIFEXITED(status) && WEXITSTATUS(status) == 3);
  return 0;
}
