// A C program that loads a C++ plug-in (libplugin.so), as an interpreter
// does. The plug-in throws, and leaves a thread through pthread_exit.
// Right answer: both destructors run, and _Unwind_RaiseException and backtrace
// are not taken from libunwind.

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>

#include "check.h"

static const char* owner(const char* symbol) {
  Dl_info info;
  void* p = dlsym(RTLD_DEFAULT, symbol);
  return p && dladdr(p, &info) ? basename(info.dli_fname) : "none";
}

int main(void) {
  void* h = dlopen("$ORIGIN/libplugin.so", RTLD_NOW);
  CHECK(h);
  const char *raise_owner = owner("_Unwind_RaiseException"), *trace_owner = owner("backtrace");
  printf("raise=%s backtrace=%s ", raise_owner, trace_owner);
  fflush(stdout);
  CHECK(((int (*)(void))dlsym(h, "plugin_throw"))() == 1);
  int destroyed = 0;
  pthread_t t;
  pthread_create(&t, NULL, (void* (*)(void*))dlsym(h, "plugin_exit_thread"), &destroyed);
  pthread_join(t, NULL);
  CHECK(destroyed == 1);
  CHECK(!strstr(raise_owner, "libunwind") && !strstr(trace_owner, "libunwind"));
  return 0;
}
