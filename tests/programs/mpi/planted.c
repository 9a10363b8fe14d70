// Usage: planted MODE, on two ranks. Sleeps stand for work, so the answer holds on a busy machine.
//   imbalance  before each of 10 reductions, rank 1 spends 0.1 s in extra_work(), so rank 0 waits 1 s in all
//   latency    200 reductions of 8 bytes, each of which takes 2 ms with no rank late
#include <mpi.h>
#include <string.h>

#include "check.h"

static NOINLINE void extra_work(void) { CHECK(usleep(100000) == 0); }

static void slow_sum(void* in, void* sum, int* count, MPI_Datatype* type) {
  CHECK(*count == 1 && *type == MPI_DOUBLE);
  *(double*)sum += *(double*)in;
  usleep(2000);
}

static NOINLINE void reduce(MPI_Op op, MPI_Comm comm) {
  double sum = 1;
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, op, comm);
  CHECK(sum == 2);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  int rank;
  MPI_Comm reversed;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
  if (strcmp(argv[1], "imbalance") == 0) {
    for (int step = 0; step < 10; step++) {
      if (rank == 1) extra_work();
      reduce(MPI_SUM, reversed);
    }
  } else {
    MPI_Op op;
    MPI_Op_create(slow_sum, 1, &op);
    for (int step = 0; step < 200; step++) reduce(op, reversed);
  }
  return MPI_Finalize();
}
