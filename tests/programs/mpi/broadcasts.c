// The C part of fortran.F90.
#include <mpi.h>

void broadcast_seven_times(void) {
  int value = 0;
  for (int i = 0; i < 7; i++) MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
}
