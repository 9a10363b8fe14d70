// Usage: rank_sum [NAME=VALUE]...
// Each rank makes ten calls of MPI_Allreduce, and checks that its environment holds the given variables.

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

int main(int argc, char** argv) {
  int rank = 0, ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  for (int round = 0; round < 10; round++) {
    int sum = 0;
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK(sum == ranks * (ranks - 1) / 2);
  }
  for (int index = 1; index < argc; index++) {
    char* wanted = argv[index];
    const char* value = getenv(strsep(&wanted, "="));
    CHECK(value && wanted && strcmp(value, wanted) == 0);
  }
  return MPI_Finalize();
}
