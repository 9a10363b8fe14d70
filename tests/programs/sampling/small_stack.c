// Usage: small_stack MODE. Computes for 0.3 s with very little stack, above a guard page. Right answer: it finishes.
//   thread  a thread with only 1 KiB of stack left
//   alt     a sigaltstack just large enough for a trivial handler
//   coro    a makecontext coroutine on a stack of its own

#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "check.h"

NOINLINE void work(void) { burn(0.3); }

static char* guarded_stack(size_t bytes) {
  enum { guard_bytes = 65536 };
  char* pages = mmap(NULL, guard_bytes + bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(pages != MAP_FAILED && mprotect(pages, guard_bytes, PROT_NONE) == 0);
  return pages + guard_bytes;
}

static void* fill_stack_and_work(void* lowest) {
  volatile char* filler = alloca((char*)__builtin_frame_address(0) - (char*)lowest - 1024);
  filler[0] = 0;
  work();
  return filler[0] == 0 ? lowest : NULL;
}

static void work_on_thread(void) {
  enum { bytes = 131072 };
  char* stack = guarded_stack(bytes);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack, bytes);
  pthread_t thread;
  CHECK(pthread_create(&thread, &attributes, fill_stack_and_work, stack) == 0 && pthread_join(thread, NULL) == 0);
}

static void do_nothing(int signal) { (void)signal; }

static void work_with_signal_stack(void) {
  const size_t least_bytes = getauxval(AT_MINSIGSTKSZ);
  const size_t bytes = (least_bytes > 0 ? least_bytes : 4096) + 512;
  CHECK(sigaltstack(&(stack_t){.ss_sp = guarded_stack(bytes), .ss_size = bytes}, NULL) == 0);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_ONSTACK}, NULL);
  raise(SIGUSR1);
  work();
}

static void work_in_coroutine(void) {
  enum { bytes = 2048 };
  static ucontext_t caller, coroutine;
  getcontext(&coroutine);
  coroutine.uc_stack = (stack_t){.ss_sp = guarded_stack(bytes), .ss_size = bytes};
  coroutine.uc_link = &caller;
  makecontext(&coroutine, work, 0);
  swapcontext(&caller, &coroutine);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  cpu_seconds();  // binds clock_gettime now, since lazy binding needs kilobytes of stack
  if (strcmp(argv[1], "thread") == 0) {
    work_on_thread();
  } else if (strcmp(argv[1], "alt") == 0) {
    work_with_signal_stack();
  } else {
    work_in_coroutine();
  }
  return 0;
}
