// Another PMPI tool, to preload with or link into counts.c. It must see all 5 MPI_Send
// calls, and prints "pmpi_tool: 5 sends" on rank 0. It adds PMPI_Comm_rank 1 and PMPI_Barrier 1
// inside MPI_Finalize, which are not the program's calls.
#include <mpi.h>

#include "check.h"

static int sends;

int MPI_Send(const void* buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm) {
  sends++;
  return PMPI_Send(buf, count, type, dest, tag, comm);
}

int MPI_Finalize(void) {
  int rank;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  PMPI_Barrier(MPI_COMM_WORLD);
  CHECK(sends == 5);
  if (rank == 0) printf("pmpi_tool: %d sends\n", sends);
  return PMPI_Finalize();
}
