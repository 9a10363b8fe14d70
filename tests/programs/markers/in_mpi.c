// Two ranks: "exchange" holds MPI and "multiply" BLAS. An end with no begin comes first.
#include <mpi.h>
#include <perfint.h>

#include "check.h"

double ddot_(const int* n, const double* x, const int* incx, const double* y, const int* incy);

int main(int count, char** words) {
  MPI_Init(&count, &words);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  perfint_region_end("never begun");
  for (int call = 0; call < 90; call++) MPI_Barrier(MPI_COMM_SELF);

  perfint_region_begin("step");
  perfint_region_begin("exchange");
  for (int call = 0; call < 10; call++) MPI_Barrier(MPI_COMM_WORLD);
  perfint_region_end("exchange");
  perfint_region_begin("multiply");
  static double x[100000];
  const int n = 100000, one = 1;
  for (int call = 0; call < 5; call++) CHECK(ddot_(&n, x, &one, x, &one) == 0);
  perfint_region_end("multiply");
  perfint_region_end("step");

  if (rank == 1) {
    perfint_region_begin("only on rank 1");
    perfint_region_end("only on rank 1");
  }
  MPI_Pcontrol(0);
  perfint_region_begin("paused");
  MPI_Pcontrol(1);
  perfint_region_end("paused");
  return MPI_Finalize();
}
