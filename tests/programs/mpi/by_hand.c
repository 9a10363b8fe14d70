// Usage: by_hand LIBRARY. Loads MPI itself, and calls MPI_Barrier 10 times and MPI_Send (to no one) once through dlsym.
#include <dlfcn.h>
#include <stdint.h>

#include "check.h"

int main(int argc, char** argv) {
  CHECK(argc == 2);
  void* library = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);
  CHECK(library);
  int (*init)(void*, void*) = dlsym(library, "MPI_Init");
  int (*barrier)(intptr_t) = dlsym(library, "MPI_Barrier");
  int (*send)(void*, int, intptr_t, int, int, intptr_t) = dlsym(library, "MPI_Send");
  int (*finalize)(void) = dlsym(library, "MPI_Finalize");
  const intptr_t open_mpi_world = (intptr_t)dlsym(library, "ompi_mpi_comm_world");
  const intptr_t world = open_mpi_world ? open_mpi_world : 0x44000000;
  const intptr_t byte = open_mpi_world ? (intptr_t)dlsym(library, "ompi_mpi_byte") : 0x4c00010d;
  CHECK(init(NULL, NULL) == 0);
  for (int i = 0; i < 10; i++) CHECK(barrier(world) == 0);
  CHECK(send(argv, 1, byte, open_mpi_world ? -2 : -1, 0, world) == 0);
  return finalize();
}
