// Plug-in for loader_stress.cpp, unwinder_owner.c and runpath_dlopen.c.
#include <pthread.h>
#include <stdexcept>

namespace {
thread_local volatile long calls;
struct Flag {
  int* p;
  ~Flag() { ++*p; }
};
}  // namespace

// Returns 0 + 1 + ... + (n - 1).
extern "C" long plugin_sum(long n) {
  volatile long s = 0;
  for (long i = 0; i < n; i++) s = s + i;
  calls = calls + 1;
  return s;
}
// Returns 1: the number of destructors run by a throw.
extern "C" int plugin_throw() {
  int n = 0;
  try {
    Flag f{&n};
    throw std::runtime_error("x");
  } catch (const std::exception&) {
    return n;
  }
}
// Thread body: adds 1 to *counter from a destructor run by pthread_exit.
extern "C" void* plugin_exit_thread(void* counter) {
  Flag f{static_cast<int*>(counter)};
  pthread_exit(nullptr);
}
