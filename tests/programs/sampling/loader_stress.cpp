// Usage: loader_stress MODE SECONDS. Four threads hammer the locks that a
// stack unwinder may also want. MODE is dlopen, phdr, malloc, throw, fork, or
// mix (dlopen + phdr + malloc + throw). Loads libplugin.so and libplugin2.so.
// Right answer: every result is correct and it ends on time (a watchdog alarm
// kills it 5 s late).

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

#include <array>
#include <map>
#include <stdexcept>
#include <string>
#include <thread>

#include "check.h"

static void do_dlopen(unsigned round) {
  void* plugin = dlopen(round & 1 ? "$ORIGIN/libplugin.so" : "$ORIGIN/libplugin2.so", RTLD_NOW);
  CHECK(plugin);
  auto sum = reinterpret_cast<long (*)(long)>(dlsym(plugin, "plugin_sum"));
  CHECK(sum(20000) == 199990000);
  dlclose(plugin);
}

static void do_phdr(unsigned) {
  int objects = 0;
  dl_iterate_phdr(
      [](dl_phdr_info*, size_t, void* count) {
        void* volatile block = malloc(4000);
        free(block);
        ++*static_cast<int*>(count);
        return 0;
      },
      &objects);
  CHECK(objects > 2);
}

static void do_malloc(unsigned round) {
  void* volatile block[16];
  for (unsigned k = 0; k < 16; k++) block[k] = malloc(2000 + (round * 7919 + k * 131) % 30000);
  for (void* each : block) free(each);
}

NOINLINE static int dive(int depth) {
  std::string text(40, 'x');
  if (depth == 0) throw std::runtime_error(text);
  return depth < 0 ? 0 : dive(depth - 1) + text[0];
}

static void do_throw(unsigned round) {
  try {
    dive(round % 8);
    CHECK(!"no throw");
  } catch (const std::runtime_error& error) {
    CHECK(error.what()[39] == 'x');
  }
}

// The child uses the loader. That is safe here: no thread of the parent does.
static void do_fork(unsigned round) {
  pid_t child = fork();
  if (child == 0) {
    alarm(2);
    do_dlopen(round);
    _exit(0);
  }
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  CHECK(status == 0);
}

static void do_mix(unsigned round) {
  constexpr std::array all{do_dlopen, do_phdr, do_malloc, do_throw};
  all[round % all.size()](round / all.size());
}

int main(int argc, char** argv) {
  CHECK(argc == 3);
  const std::map<std::string, void (*)(unsigned)> modes{{"dlopen", do_dlopen}, {"phdr", do_phdr}, {"malloc", do_malloc},
                                                        {"throw", do_throw},   {"fork", do_fork}, {"mix", do_mix}};
  const auto chosen = modes.at(argv[1]);
  const double seconds = atof(argv[2]), end = wall_seconds() + seconds;
  alarm(static_cast<unsigned>(seconds) + 5);
  std::array<std::thread, 4> threads;
  for (unsigned number = 0; number < threads.size(); number++) {
    const auto step = chosen == do_fork && number > 0 ? do_malloc : chosen;
    threads[number] = std::thread([=] {
      for (unsigned round = number; wall_seconds() < end; round++) step(round);
    });
  }
  for (std::thread& thread : threads) thread.join();
  return 0;
}
