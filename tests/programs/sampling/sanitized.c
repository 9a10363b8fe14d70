// For builds with a sanitizer. Two threads compute for 0.2 s each in work(), under a mutex now and then, and a forked
// child allocates. Right answer: the sanitizer reports nothing.

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "check.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int rounds;

NOINLINE void* work(void* argument) {
  for (int round = 0; round < 10; round++) {
    void* volatile block = malloc(100);
    burn(0.02);
    free(block);
    pthread_mutex_lock(&mutex);
    rounds++;
    pthread_mutex_unlock(&mutex);
  }
  return argument;
}

int main(void) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, work, NULL) == 0);
  work(NULL);
  CHECK(pthread_join(thread, NULL) == 0 && rounds == 20);
  const pid_t child = fork();
  if (child == 0) _exit(work(&rounds) == &rounds ? 0 : 1);
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
  return 0;
}
