// Computes for 0.3 s with very little stack, above a guard page.
//   thread [bytes]  a thread with only `bytes` (default 1024) of stack left
//   alt             a sigaltstack just large enough for a trivial handler
//   coro            a makecontext coroutine on a stack of its own
// Right answer: it finishes.

#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "check.h"

static long headroom = 1024;
static char* low;

static char* guarded(size_t n) {
  char* p = mmap(NULL, n + 65536, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(p, 65536, PROT_NONE);
  return p + 65536;
}
NOINLINE void work(void) { burn(0.3); }
static void* nearly_full(void* arg) {
  volatile char* p = alloca((char*)__builtin_frame_address(0) - low - headroom);
  p[0] = 0;
  work();
  return p[0] ? NULL : arg;
}
static void nothing(int s) { (void)s; }

int main(int argc, char** argv) {
  const char* mode = argc > 1 ? argv[1] : "thread";
  cpu_seconds(); /* bind clock_gettime now: lazy binding needs kilobytes of stack */
  if (!strcmp(mode, "thread")) {
    pthread_attr_t a;
    pthread_t t;
    if (argc > 2) headroom = atol(argv[2]);
    pthread_attr_init(&a);
    pthread_attr_setstack(&a, low = guarded(131072), 131072);
    CHECK(!pthread_create(&t, &a, nearly_full, NULL));
    pthread_join(t, NULL);
  } else if (!strcmp(mode, "alt")) {
    size_t n = getauxval(51 /* AT_MINSIGSTKSZ */);
    n = (n ? n : 4096) + 512;
    stack_t ss = {.ss_sp = guarded(n), .ss_size = n};
    struct sigaction sa = {.sa_handler = nothing, .sa_flags = SA_ONSTACK};
    CHECK(!sigaltstack(&ss, NULL));
    sigaction(SIGUSR1, &sa, NULL);
    raise(SIGUSR1);
    work();
  } else {
    static ucontext_t back, co;
    getcontext(&co);
    co.uc_stack.ss_sp = guarded(2048);
    co.uc_stack.ss_size = 2048;
    co.uc_link = &back;
    makecontext(&co, work, 0);
    swapcontext(&back, &co);
  }
  return 0;
}
