// One rank, under MPI_THREAD_MULTIPLE. Thread t of 4 sends itself 2,000 messages of t + 1 ints, with a new datatype
// each time: MPI_Isend and MPI_Irecv 8,000 each, 80,000 bytes. Then the main thread starts 3,000 receives of 1 byte
// at once, which another thread completes.
#include <mpi.h>
#include <pthread.h>

#include "check.h"

enum { thread_count = 4, rounds = 2000, handed_over = 3000 };
static MPI_Request pending[handed_over];

static void* exchange(void* number) {
  const int tag = (int)(long)number;
  int in[thread_count] = {0}, out[2 * thread_count];
  for (int round = 0; round < rounds; round++) {
    MPI_Datatype type;
    MPI_Request requests[2];
    MPI_Type_contiguous(tag + 1, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Irecv(out, 2, type, 0, tag, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(in, 1, type, 0, tag, MPI_COMM_WORLD, &requests[1]);
    MPI_Type_free(&type);
    for (int done = 0; round % 2 == 0 && !done;) MPI_Testall(2, requests, &done, MPI_STATUSES_IGNORE);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
  return NULL;
}

static void* complete_pending(void* unused) {
  for (int i = 0; i < handed_over; i++) MPI_Send("", 1, MPI_CHAR, 0, 9, MPI_COMM_WORLD);
  MPI_Waitall(handed_over, pending, MPI_STATUSES_IGNORE);
  return unused;
}

int main(int argc, char** argv) {
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  CHECK(provided == MPI_THREAD_MULTIPLE);
  pthread_t threads[thread_count];
  for (long t = 0; t < thread_count; t++) pthread_create(&threads[t], NULL, exchange, (void*)t);
  for (int t = 0; t < thread_count; t++) pthread_join(threads[t], NULL);

  static char letters[handed_over][8];
  for (int i = 0; i < handed_over; i++) MPI_Irecv(letters[i], 8, MPI_CHAR, 0, 9, MPI_COMM_WORLD, &pending[i]);
  pthread_create(&threads[0], NULL, complete_pending, NULL);
  pthread_join(threads[0], NULL);
  return MPI_Finalize();
}
