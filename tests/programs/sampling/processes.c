// Usage: processes MODE. Ways to start and end processes.
//   fork       parent and child each compute for 0.3 s in a function of their own
//   terminate  a forked child computes in child_work(), finds SIGTERM at its default, and dies of it
//   spawn      runs programs by fork and exec, vfork, posix_spawn and system, and checks their status
//   no_exec    computes in work() before and after an exec that fails
//   reuse      closes stderr, and opens a file "data" that takes its number
//   pipe       makes stderr a pipe that nobody reads
//   handler    calls _exit(5) from a handler, on a signal stack with 1 KiB to spare
//   status     computes for 50 ms and exits with status 7

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "check.h"

NOINLINE void parent_work(void) { burn(0.3); }
NOINLINE void child_work(void) { burn(0.3); }
NOINLINE void work(void) { burn(0.15); }

static int status_of(pid_t child) {
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
  return WEXITSTATUS(status);
}

static void spawn_programs(void) {
  char* const words[] = {"false", NULL};
  pid_t child = fork();
  if (child == 0) _exit(execvp(words[0], words));
  CHECK(status_of(child) == 1);
  child = vfork();  // NOLINT(bugprone-unsafe-functions): programs do
  if (child == 0) {
    execv("/no/such/program", words);
    _exit(9);
  }
  CHECK(status_of(child) == 9);
  CHECK(posix_spawnp(&child, words[0], NULL, NULL, words, environ) == 0 && status_of(child) == 1);
  const int status = system("test \"$(echo hello 2>&1 | cat)\" = hello && exit 4");
  CHECK(WEXITSTATUS(status) == 4);
  work();
}

static void terminate_child(void) {
  const pid_t child = fork();
  if (child == 0) {
    struct sigaction seen;
    CHECK(sigaction(SIGTERM, NULL, &seen) == 0 && seen.sa_handler == SIG_DFL);
    CHECK(signal(SIGTERM, SIG_IGN) == SIG_DFL && raise(SIGTERM) == 0 && signal(SIGTERM, SIG_DFL) == SIG_IGN);
    child_work();
    raise(SIGTERM);
    _exit(1);
  }
  int status = 0;
  CHECK(waitpid(child, &status, 0) == child && WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
}

static void exit_at_once(int signal) { _exit(signal == SIGUSR1 ? 5 : 1); }

static void exit_from_small_stack(void) {
  enum { guard_bytes = 65536 };
  const size_t bytes = getauxval(AT_MINSIGSTKSZ) + 1024;
  char* pages = mmap(NULL, guard_bytes + bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(pages != MAP_FAILED && mprotect(pages, guard_bytes, PROT_NONE) == 0);
  CHECK(sigaltstack(&(stack_t){.ss_sp = pages + guard_bytes, .ss_size = bytes}, NULL) == 0);
  CHECK(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = exit_at_once, .sa_flags = SA_ONSTACK}, NULL) == 0);
  raise(SIGUSR1);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  const char* mode = argv[1];
  if (strcmp(mode, "fork") == 0) {
    parent_work();
    const pid_t child = fork();
    if (child == 0) child_work();
    CHECK(child == 0 || status_of(child) == 0);
  } else if (strcmp(mode, "terminate") == 0) {
    terminate_child();
  } else if (strcmp(mode, "spawn") == 0) {
    spawn_programs();
  } else if (strcmp(mode, "no_exec") == 0) {
    work();
    CHECK(execl("/no/such/program", "none", (char*)NULL) == -1 && errno == ENOENT);
    work();
  } else if (strcmp(mode, "reuse") == 0) {
    close(STDERR_FILENO);
    CHECK(open("data", O_WRONLY | O_CREAT, 0644) == STDERR_FILENO && write(STDERR_FILENO, "mine", 4) == 4);
  } else if (strcmp(mode, "pipe") == 0) {
    int ends[2];
    CHECK(pipe(ends) == 0 && close(ends[0]) == 0 && dup2(ends[1], STDERR_FILENO) == STDERR_FILENO);
    return execl("/proc/self/exe", argv[0], "status", (char*)NULL);
  } else if (strcmp(mode, "handler") == 0) {
    exit_from_small_stack();
  } else {
    burn(0.05);
    return 7;
  }
  return 0;
}
