// MPI's names on a library with an ABI of its own, like the stubs that solvers bring for serial builds.
int MPI_Init(void) { return 0; }
int MPI_Finalize(void) { return 0; }
int MPI_Barrier(void) { return 0; }
int MPI_Send(void) { return 0; }
