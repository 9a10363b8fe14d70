// Two ranks. Uses the arguments that differ between MPI ABIs or that MPI ignores:
// MPI_STATUS_IGNORE, MPI_ANY_SOURCE, a short receive, MPI_PROC_NULL, and MPI_IN_PLACE with
// MPI_DATATYPE_NULL (asking for that type's size aborts the job).
// Calls per rank: MPI_Init 1, MPI_Comm_rank 1, MPI_Comm_size 1, MPI_Barrier 3, MPI_Send 5
// (4 of 80 bytes, 1 to MPI_PROC_NULL), MPI_Recv 4 (80 bytes each, into 160), MPI_Allreduce 2
// (8 bytes each), MPI_Allgather 1 (4 bytes), MPI_Gatherv 1, MPI_Comm_get_attr 1, MPI_Wtime 2,
// MPI_Finalize 1.
#include <mpi.h>

#include "check.h"

int main(int argc, char** argv) {
  int rank, size, all[2], counts[2] = {1, 1}, offsets[2] = {0, 1}, flag, *tag_ub;
  double out[10] = {0}, in[20], sum;
  MPI_Init(&argc, &argv);
  double start = MPI_Wtime();
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  CHECK(size == 2);
  for (int i = 0; i < 3; i++) MPI_Barrier(MPI_COMM_WORLD);
  out[9] = rank;
  for (int i = 0; i < 4; i++) {
    if (rank == 0) MPI_Send(out, 10, MPI_DOUBLE, 1, 7, MPI_COMM_WORLD);
    MPI_Recv(in, 20, MPI_DOUBLE, MPI_ANY_SOURCE, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Send(out, 10, MPI_DOUBLE, 0, 7, MPI_COMM_WORLD);
    CHECK(in[9] == 1 - rank);
  }
  MPI_Send(out, 10, MPI_DOUBLE, MPI_PROC_NULL, 7, MPI_COMM_WORLD);
  sum = 1;
  for (int i = 0; i < 2; i++) MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  CHECK(sum == 4);
  all[rank] = 10 + rank;
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all, 1, MPI_INT, MPI_COMM_WORLD);
  CHECK(all[0] == 10 && all[1] == 11);
  MPI_Gatherv(&rank, 1, MPI_INT, all, counts, offsets, MPI_INT, 0, MPI_COMM_WORLD);
  CHECK(rank != 0 || (all[0] == 0 && all[1] == 1));
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &tag_ub, &flag);
  CHECK(flag && *tag_ub >= 32767);
  CHECK(MPI_Wtime() >= start);
  MPI_Finalize();
  return 0;
}
