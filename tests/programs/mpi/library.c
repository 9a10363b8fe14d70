// A library that calls MPI, from a function that the build names.
#include <mpi.h>

int FUNCTION(void) {
  return MPI_Barrier(MPI_COMM_SELF) == MPI_SUCCESS;  // the library's barrier
}
