// Usage: dies MODE. Every rank computes for 0.2 s in work(), which MPI_Pcontrol(2) puts on disk. Then rank 1 waits in
// a receive from rank 0, which does MODE:
//   ok     sends to it           abort    MPI_Abort with code 5
//   segv   writes to null        cycle    waits for a receive from rank 1
// In mode "missing", ranks 1 and 2 wait in a barrier of their own with rank 3, which sleeps in idle(). Rank 0, which is
// no member, waits for messages from ranks 1 and 2. A rank that hangs ends when the file "stop" appears, by SIGKILL.
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "check.h"

static NOINLINE void work(void) { burn(0.2); }

static NOINLINE void idle(void) {
  for (;;) pause();
}

static void* die_on_request(void* unused) {
  for (int i = 0; i < 6000 && access("stop", F_OK) != 0; i++) usleep(20000);
  raise(SIGKILL);
  return unused;
}

static void miss_a_barrier(int rank) {
  MPI_Comm members;
  MPI_Comm_split(MPI_COMM_WORLD, rank > 0, -rank, &members);
  MPI_Barrier(members);
  if (rank == 0) {
    MPI_Request requests[2];
    for (int i = 0; i < 2; i++) MPI_Irecv(NULL, 0, MPI_INT, i + 1, 0, MPI_COMM_WORLD, &requests[i]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
  if (rank == 3) idle();
  MPI_Barrier(members);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  const char* mode = argv[1];
  int rank, value = 42;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  pthread_t watcher;
  pthread_create(&watcher, NULL, die_on_request, NULL);
  if (strcmp(mode, "missing") == 0) miss_a_barrier(rank);
  work();
  if (strcmp(mode, "abort") != 0 || rank != 0) MPI_Pcontrol(2);
  MPI_Barrier(MPI_COMM_WORLD);

  if (rank == 1) {
    MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  } else if (strcmp(mode, "abort") == 0) {
    MPI_Abort(MPI_COMM_WORLD, 5);
  } else if (strcmp(mode, "segv") == 0) {
    volatile int* volatile null = NULL;
    *null = 1;
  } else if (strcmp(mode, "cycle") == 0) {
    MPI_Request request;
    MPI_Irecv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  } else {
    MPI_Send(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
  }
  return MPI_Finalize();
}
