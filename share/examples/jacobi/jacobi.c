// A five-point Jacobi stencil for perfint-pheno: four operations at each inner point of an N by M grid.
//
//   cc -O3 -march=native -I PREFIX/include jacobi.c -o jacobi
//   ./jacobi SWEEPS N M        or        ./jacobi TOLERANCE N M, where the tolerance is below 1
//
// Region "jacobi" holds all the sweeps, and region "sweep" each single one.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef LIKWID_PERFMON
#include <likwid-marker.h>
#define REGION_BEGIN(name) LIKWID_MARKER_START(name)
#define REGION_END(name) LIKWID_MARKER_STOP(name)
#else
#include <perfint.h>
#define LIKWID_MARKER_INIT
#define LIKWID_MARKER_CLOSE
#define REGION_BEGIN(name) perfint_region_begin(name)
#define REGION_END(name) perfint_region_end(name)
#endif

static void sweep(long n, long m, const double* restrict from, double* restrict to) {
  for (long i = 1; i < n - 1; ++i) {
    for (long j = 1; j < m - 1; ++j) {
      to[i * m + j] =
          0.25 * (from[i * m + j - 1] + from[i * m + j + 1] + from[(i - 1) * m + j] + from[(i + 1) * m + j]);
    }
  }
}

// The edge is at 2 and the inside starts at 1, so it tends to 2 and no value is ever subnormal.
static double* new_grid(long n, long m) {
  double* grid = malloc((size_t)n * (size_t)m * sizeof *grid);
  for (long at = 0; grid && at < n * m; ++at) {
    const long i = at / m, j = at % m;
    grid[at] = i == 0 || j == 0 || i == n - 1 || j == m - 1 ? 2 : 1;
  }
  return grid;
}

int main(int argc, char** argv) {
  const double limit = argc == 4 ? atof(argv[1]) : 0;
  const long n = argc == 4 ? atol(argv[2]) : 0, m = argc == 4 ? atol(argv[3]) : 0;
  if (limit <= 0 || n < 3 || m < 3) {
    fputs("usage: jacobi SWEEPS|TOLERANCE N M\n", stderr);
    return 2;
  }
  double* grids[2] = {new_grid(n, m), new_grid(n, m)};
  if (!grids[0] || !grids[1]) {
    perror("jacobi");
    return 1;
  }

  long sweeps = 0;
  double change = 1;  // at the first inner point, which stands for the grid
  LIKWID_MARKER_INIT;
  REGION_BEGIN("jacobi");
  for (; limit < 1 ? change > limit : (double)sweeps < limit; ++sweeps) {
    REGION_BEGIN("sweep");
    sweep(n, m, grids[sweeps % 2], grids[(sweeps + 1) % 2]);
    REGION_END("sweep");
    change = fabs(grids[0][m + 1] - grids[1][m + 1]);
  }
  REGION_END("jacobi");
  LIKWID_MARKER_CLOSE;

  printf("%ld sweeps, last change %g\n", sweeps, change);
  free(grids[0]);
  free(grids[1]);
  return 0;
}
