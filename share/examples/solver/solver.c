// A small MPI and BLAS program to profile: conjugate gradients for Poisson's equation on the unit square, with the
// rows of the grid divided among the ranks. Usage: solver [POINTS_PER_SIDE]

#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

double ddot_(const int* n, const double* x, const int* incx, const double* y, const int* incy);
void daxpy_(const int* n, const double* a, const double* x, const int* incx, double* y, const int* incy);

static const int one = 1;

// A vector holds this rank's rows, between one row of each neighbour's.
typedef struct {
  int columns, rows, points;
  int above, below;
} Grid;

static double* new_vector(const Grid* grid) {
  double* storage = calloc((size_t)grid->points + 2 * (size_t)grid->columns, sizeof *storage);
  if (!storage) MPI_Abort(MPI_COMM_WORLD, 1);
  return storage + grid->columns;
}

void exchange_rows(const Grid* grid, double* x) {
  const int n = grid->columns;
  MPI_Sendrecv(x, n, MPI_DOUBLE, grid->above, 0, x + grid->points, n, MPI_DOUBLE, grid->below, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  MPI_Sendrecv(x + grid->points - n, n, MPI_DOUBLE, grid->below, 1, x - n, n, MPI_DOUBLE, grid->above, 1,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void apply_laplacian(const Grid* grid, const double* x, double* result) {
  const int n = grid->columns;
  for (int row = 0; row < grid->rows; row++) {
    for (int column = 0, i = row * n; column < n; column++, i++) {
      const double left = column > 0 ? x[i - 1] : 0, right = column < n - 1 ? x[i + 1] : 0;
      result[i] = 4 * x[i] - left - right - x[i - n] - x[i + n];
    }
  }
}

double dot(const Grid* grid, const double* x, const double* y) {
  double sum = ddot_(&grid->points, x, &one, y, &one);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return sum;
}

void update_direction(const Grid* grid, const double* residual, double beta, double* direction) {
  for (int i = 0; i < grid->points; i++) direction[i] = residual[i] + beta * direction[i];
}

// Solves -u'' = 1 with u = 0 on the boundary, and returns the number of iterations.
int solve(const Grid* grid, double* u) {
  double *residual = new_vector(grid), *direction = new_vector(grid), *product = new_vector(grid);
  for (int i = 0; i < grid->points; i++) direction[i] = residual[i] = pow(grid->columns + 1, -2);
  double norm = dot(grid, residual, residual);
  int iterations = 0;
  for (const double goal = 1e-16 * norm; norm > goal; iterations++) {
    exchange_rows(grid, direction);
    apply_laplacian(grid, direction, product);
    const double alpha = norm / dot(grid, direction, product), minus_alpha = -alpha, last_norm = norm;
    daxpy_(&grid->points, &alpha, direction, &one, u, &one);
    daxpy_(&grid->points, &minus_alpha, product, &one, residual, &one);
    norm = dot(grid, residual, residual);
    update_direction(grid, residual, norm / last_norm, direction);
  }
  free(residual - grid->columns);
  free(direction - grid->columns);
  free(product - grid->columns);
  return iterations;
}

int main(int argc, char** argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int n = argc > 1 ? atoi(argv[1]) : 901;
  if (n < ranks || n > 40000) {
    if (rank == 0) fprintf(stderr, "solver: the points per side must be from %d, one row a rank, to 40000\n", ranks);
    MPI_Finalize();
    return 2;
  }

  const int rows = n / ranks + (rank < n % ranks);
  const Grid grid = {n, rows, rows * n, rank > 0 ? rank - 1 : MPI_PROC_NULL,
                     rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL};
  double* u = new_vector(&grid);
  const int iterations = solve(&grid, u);

  double highest = 0;
  for (int i = 0; i < grid.points; i++) highest = fmax(highest, u[i]);
  MPI_Allreduce(MPI_IN_PLACE, &highest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (rank == 0) printf("%d iterations; the solution peaks at %.5f (exactly: 0.07367)\n", iterations, highest);
  free(u - n);
  MPI_Finalize();
  return 0;
}
