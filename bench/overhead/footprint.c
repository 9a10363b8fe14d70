// Usage: footprint SECONDS [THREADS]. Computes along ever new call paths, with ever new BLAS shapes, so that perfint's
// tables fill. Prints its own peak resident memory, to compare with and without the preload.

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

double ddot_(const int* n, const double* x, const int* incx, const double* y, const int* incy);

enum { depth = 30, longest_vector = 20000, most_threads = 1000 };
static double values[longest_vector];
static time_t end_time;

static double descend(int levels, unsigned path);
static double by_left(int levels, unsigned path) { return descend(levels - 1, path) + 2; }
static double by_right(int levels, unsigned path) { return descend(levels - 1, path) * 3; }
static double (*volatile ways[2])(int, unsigned) = {by_left, by_right};

// Each bit of the path picks one of two functions.
static double descend(int levels, unsigned path) {
  const int n = (int)(path % longest_vector), one = 1;
  return levels == 0 ? ddot_(&n, values, &one, values, &one) : ways[path >> levels & 1](levels, path);
}

static void* wander(void* unused) {
  for (unsigned seed = 1; time(NULL) < end_time;) descend(depth, (unsigned)rand_r(&seed));
  return unused;
}

int main(int argc, char** argv) {
  const int threads = argc > 2 ? atoi(argv[2]) : 1;
  if (argc < 2 || threads < 1 || threads > most_threads) return 2;
  end_time = time(NULL) + atoi(argv[1]);
  pthread_t others[most_threads];
  for (int index = 1; index < threads; index++) pthread_create(&others[index], NULL, wander, NULL);
  wander(NULL);
  for (int index = 1; index < threads; index++) pthread_join(others[index], NULL);
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("%.1f MiB\n", (double)usage.ru_maxrss / 1024);
  return 0;
}
