// Usage: loader_stress MODE [seconds]. Four threads hammer the locks that a
// stack unwinder may also want. MODE is dlopen, phdr, malloc, throw, fork, or
// mix (dlopen + phdr + malloc + throw). Loads libplugin.so and libplugin2.so.
// Right answer: every result is correct and it ends on time (a watchdog alarm
// kills it 5 s late).

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "check.h"

static void do_dlopen(unsigned i) {
  void* h = dlopen(i & 1 ? "$ORIGIN/libplugin.so" : "$ORIGIN/libplugin2.so", RTLD_NOW);
  CHECK(h);
  auto sum = reinterpret_cast<long (*)(long)>(dlsym(h, "plugin_sum"));
  CHECK(sum(20000) == 199990000);
  dlclose(h);
}
static void do_phdr(unsigned) {
  int n = 0;
  dl_iterate_phdr(
      [](dl_phdr_info*, size_t, void* p) {
        void* volatile block = malloc(4000);
        free(block);
        ++*static_cast<int*>(p);
        return 0;
      },
      &n);
  CHECK(n > 2);
}
static void do_malloc(unsigned i) {
  void* volatile block[16];
  for (unsigned k = 0; k < 16; k++) block[k] = malloc(2000 + (i * 7919 + k * 131) % 30000);
  for (void* each : block) free(each);
}
NOINLINE static int dive(int n) {
  std::string s(40, 'x');
  if (n == 0) throw std::runtime_error(s);
  return n < 0 ? 0 : dive(n - 1) + s[0];
}
static void do_throw(unsigned i) {
  try {
    dive(i % 8);
    CHECK(!"no throw");
  } catch (const std::runtime_error& error) {
    CHECK(error.what()[39] == 'x');
  }
}
// The child uses the loader. That is safe here: no thread of the parent does.
static void do_fork(unsigned i) {
  pid_t child = fork();
  if (child == 0) {
    alarm(2);
    do_dlopen(i);
    _exit(0);
  }
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  CHECK(status == 0);
}

int main(int argc, char** argv) {
  std::string mode = argc > 1 ? argv[1] : "mix";
  double seconds = argc > 2 ? atof(argv[2]) : 1, end = wall_seconds() + seconds;
  void (*mix[])(unsigned) = {do_dlopen, do_phdr, do_malloc, do_throw};
  alarm(unsigned(seconds) + 5);
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (unsigned t = 0; t < 4; t++)
    threads.emplace_back([&, t] {
      for (unsigned i = t; wall_seconds() < end; i++) {
        if (mode == "dlopen")
          do_dlopen(i);
        else if (mode == "phdr")
          do_phdr(i);
        else if (mode == "malloc")
          do_malloc(i);
        else if (mode == "throw")
          do_throw(i);
        else if (mode == "fork")
          t ? do_malloc(i) : do_fork(i);
        else
          mix[i % 4](i / 4);
      }
    });
  for (auto& t : threads) t.join();
  return 0;
}
