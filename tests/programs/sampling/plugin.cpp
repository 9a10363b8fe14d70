// Plug-in for loader_stress.cpp, unwinder_owner.c and runpath_dlopen.c.
#include <pthread.h>
#include <stdexcept>

namespace {
thread_local volatile long calls;
struct DestructionCounter {
  int* count;
  ~DestructionCounter() { ++*count; }
};
}  // namespace

// Returns 0 + 1 + ... + (n - 1).
extern "C" long plugin_sum(long n) {
  volatile long sum = 0;
  for (long i = 0; i < n; i++) sum = sum + i;
  calls = calls + 1;
  return sum;
}

// Returns 1: the number of destructors run by a throw.
extern "C" int plugin_throw() {
  int destroyed = 0;
  try {
    DestructionCounter counted{&destroyed};
    throw std::runtime_error("x");
  } catch (const std::exception&) {
    return destroyed;
  }
}

// Thread body: adds 1 to *counter from a destructor run by pthread_exit.
extern "C" void* plugin_exit_thread(void* counter) {
  DestructionCounter counted{static_cast<int*>(counter)};
  pthread_exit(nullptr);
}
