// Four threads load, use and unload plugins at once, 500 times each, while the main
// thread calls dlsym. Calls: ddot_ 2000.
#include <pthread.h>

#include "cases.h"

static void* work(void* arg) {
  for (long i = (long)arg, end = i + 500; i < end; i++) {
    void* h = open_beside(i % 2 ? "plugin_b.so" : "plugin_a.so", RTLD_NOW);
    CHECK(run_plugin(h, 1) == (i % 2 ? 2000 : 1000));
    CHECK(dlclose(h) == 0);
  }
  return NULL;
}

int main(void) {
  pthread_t t[4];
  for (long i = 0; i < 4; i++) CHECK(!pthread_create(&t[i], NULL, work, (void*)i));
  for (int i = 0; i < 20000; i++) CHECK(dlsym(RTLD_DEFAULT, "malloc"));
  for (int i = 0; i < 4; i++) CHECK(!pthread_join(t[i], NULL));
  return 0;
}
