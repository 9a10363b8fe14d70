// Prints what a begin and end pair costs, as the best of many short batches. Run it under the preload.
#include <likwid.h>
#include <perfint.h>
#include <stdio.h>
#include <time.h>

enum { batches = 100, pairs = 2000 };

static double now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static void own_pair(const char* name) {
  perfint_region_begin(name);
  perfint_region_end(name);
}

static void likwid_pair(const char* name) {
  likwid_markerStartRegion(name);
  likwid_markerStopRegion(name);
}

static void measure(const char* title, void (*pair)(const char*), const char* name) {
  double best_ns = 1e18;
  for (int batch = 0; batch < batches; batch++) {
    const double start_ns = now_ns();
    for (int call = 0; call < pairs; call++) pair(name);
    const double elapsed_ns = now_ns() - start_ns;
    if (elapsed_ns < best_ns) best_ns = elapsed_ns;
  }
  printf("%-34s %7.1f ns\n", title, best_ns / pairs);
}

int main(void) {
  likwid_markerInit();
  measure("perfint.h, a name of 5 letters", own_pair, "solve");
  measure("perfint.h, a name of 40 letters", own_pair, "hydro::assemble_the_mass_matrix_on_faces");
  measure("LIKWID, a name of 5 letters", likwid_pair, "solve");
  likwid_markerClose();
}
