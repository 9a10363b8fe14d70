// A C program that loads a C++ plug-in (libplugin.so), as an interpreter
// does. The plug-in throws, and leaves a thread through pthread_exit.
// Right answer: both destructors run, and _Unwind_RaiseException and backtrace
// are not taken from libunwind.

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#include "check.h"

static const char* owner(const char* symbol) {
  Dl_info info;
  void* address = dlsym(RTLD_DEFAULT, symbol);
  return address && dladdr(address, &info) ? basename(info.dli_fname) : "none";
}

int main(void) {
  void* plugin = dlopen("$ORIGIN/libplugin.so", RTLD_NOW);
  CHECK(plugin);
  const char *raise_owner = owner("_Unwind_RaiseException"), *trace_owner = owner("backtrace");
  CHECK(((int (*)(void))dlsym(plugin, "plugin_throw"))() == 1);
  int destroyed = 0;
  pthread_t thread;
  pthread_create(&thread, NULL, (void* (*)(void*))dlsym(plugin, "plugin_exit_thread"), &destroyed);
  pthread_join(thread, NULL);
  CHECK(destroyed == 1);
  CHECK(!strstr(raise_owner, "libunwind") && !strstr(trace_owner, "libunwind"));
  return 0;
}
