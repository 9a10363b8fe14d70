// Two ranks write one file. MPI-IO is itself built on MPI calls, which are not the program's.
// Calls per rank: MPI_Init 1, MPI_Comm_rank 1, MPI_File_open 1, MPI_File_write_at_all 2 (32 bytes each),
// MPI_File_close 1, MPI_Finalize 1.
#include <mpi.h>

#include "check.h"

int main(int argc, char** argv) {
  const double values[4] = {1, 2, 3, 4};
  int rank;
  MPI_File file;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  CHECK(!MPI_File_open(MPI_COMM_WORLD, "mpi_io.tmp", MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE,
                       MPI_INFO_NULL, &file));
  for (int i = 0; i < 2; i++)
    CHECK(!MPI_File_write_at_all(file, (2 * i + rank) * (MPI_Offset)sizeof values, values, 4, MPI_DOUBLE,
                                 MPI_STATUS_IGNORE));
  CHECK(!MPI_File_close(&file));
  MPI_Finalize();
  return 0;
}
