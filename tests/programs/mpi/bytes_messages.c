#include <sched.h>
#include <sys/mman.h>

#include "bytes.h"

// As MOVES, for a message to this rank's right-hand neighbour.
#define SENDS(bytes, received, call) (expect_message(rank, right, bytes), MOVES(bytes, received, call))

static void blocking(void) {
  MPI_Message message;
  MPI_Request request;
  SENDS(40, 0, MPI_Send(in, 10, MPI_INT, right, 0, WORLD));
  MOVES(0, 40, MPI_Recv(out, 1000, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, IGNORE));
  SENDS(0, 0, MPI_Send(in, 0, MPI_INT, right, 0, WORLD));
  MOVES(0, 0, MPI_Recv(out, 9, MPI_INT, left, 0, WORLD, IGNORE));
  MOVES(0, 0, MPI_Send(in, 10, MPI_INT, MPI_PROC_NULL, 0, WORLD));
  MOVES(0, 0, MPI_Recv(out, 10, MPI_INT, MPI_PROC_NULL, 0, WORLD, IGNORE));
  MOVES(0, 0, MPI_Irecv(out, 10, MPI_INT, MPI_PROC_NULL, 0, WORLD, &request));
  MPI_Wait(&request, IGNORE);
  SENDS(4L * rank, 4L * left, MPI_Sendrecv(in, rank, MPI_INT, right, 0, out, 9, MPI_INT, left, 0, WORLD, IGNORE));
  SENDS(24, 24, MPI_Sendrecv_replace(out, 3, MPI_DOUBLE, right, 0, left, 0, WORLD, IGNORE));
  for (int i = 0; i < 2; i++) SENDS(28, 0, MPI_Send(in, 7, MPI_INT, right, 0, WORLD));
  MPI_Mprobe(left, 0, WORLD, &message, IGNORE);
  MOVES(0, 28, MPI_Mrecv(out, 99, MPI_INT, &message, IGNORE));
  MPI_Mprobe(left, 0, WORLD, &message, IGNORE);
  MOVES(0, 28, MPI_Imrecv(out, 99, MPI_INT, &message, &request));
  MPI_Wait(&request, IGNORE);
}

static void complete(int form, int count, MPI_Request* requests) {
  int flag = 0, index = 0, done = 0, indices[40];
  for (int open = count; open > 0; sched_yield()) {
    if (form == 0) MPI_Wait(&requests[--open], IGNORE);
    if (form == 1) MPI_Waitall(count, requests, MPI_STATUSES_IGNORE), open = 0;
    if (form == 2) MPI_Waitany(count, requests, &index, IGNORE), open--;
    if (form == 3) MPI_Waitsome(count, requests, &done, indices, MPI_STATUSES_IGNORE), open -= done;
    if (form == 4) MPI_Test(&requests[open - 1], &flag, IGNORE), open -= flag;
    if (form == 5) MPI_Testall(count, requests, &flag, MPI_STATUSES_IGNORE), open -= flag * count;
    if (form == 6) MPI_Testany(count, requests, &index, &flag, IGNORE), open -= flag;
    if (form == 7) MPI_Testsome(count, requests, &done, indices, MPI_STATUSES_IGNORE), open -= done;
    if (form == 8) MPI_Request_get_status(requests[open - 1], &flag, IGNORE);
    if (form == 8 && flag) MPI_Request_free(&requests[--open]);
  }
}

static void every_completion(void) {
  MPI_Request requests[40];
  for (int form = 0; form < 9; form++) {
    for (int pairs = 1; pairs <= 20; pairs += 19) {
      for (int i = 0; i < pairs; i++) {
        MOVES(0, 4L * (form + i), MPI_Irecv(out + 50 * i, 50, MPI_INT, left, i, WORLD, &requests[2 * i]));
        SENDS(4L * (form + i), 0, MPI_Isend(in, form + i, MPI_INT, right, i, WORLD, &requests[2 * i + 1]));
      }
      complete(form, 2 * pairs, requests);
    }
  }
}

static void persistent_and_cancelled(void) {
  MPI_Request requests[2];
  MPI_Status status;
  int cancelled = 0;
  MOVES(0, 0, MPI_Recv_init(out, 100, MPI_INT, left, 0, WORLD, &requests[0]));
  MOVES(0, 0, MPI_Send_init(in, 11, MPI_INT, right, 0, WORLD, &requests[1]));
  for (int i = 0; i < 2; i++) {
    MOVES(0, 44, MPI_Start(&requests[0]));
    SENDS(44, 0, MPI_Start(&requests[1]));
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);  // now inactive
    SENDS(44, 44, MPI_Startall(2, requests));
    complete(7, 2, requests);
  }
  for (int i = 0; i < 2; i++) MPI_Request_free(&requests[i]);

  MOVES(0, 0, MPI_Irecv(out, 100, MPI_INT, left, 77, WORLD, &requests[0]));
  MPI_Cancel(&requests[0]);
  MPI_Wait(&requests[0], IGNORE);

  // Whether a send can be cancelled is up to the library.
  const int line = (MPI_Issend(in, 13, MPI_INT, rank, 78, WORLD, &requests[0]), __LINE__);
  int done = 0;
  MPI_Cancel(&requests[0]);
  MPI_Test(&requests[0], &done, &status);
  if (done) MPI_Test_cancelled(&status, &cancelled);
  expect(__FILE__, line, cancelled ? 0 : 52, 0);
  if (cancelled) return;
  expect_message(rank, rank, 52);
  MPI_Recv(out, 13, MPI_INT, rank, 78, WORLD, IGNORE);
  MPI_Wait(&requests[0], IGNORE);
}

// Each new type tends to get the handle of the one before.
static void types_freed_in_flight(void) {
  for (int ints = 2; ints < 5; ints++) {
    MPI_Datatype type;
    MPI_Request requests[2];
    MPI_Type_vector(ints, 1, 2, MPI_INT, &type);
    MPI_Type_commit(&type);
    MOVES(0, 12L * ints, MPI_Irecv(out, 5, type, left, 0, WORLD, &requests[0]));
    SENDS(12L * ints, 0, MPI_Isend(in, 3, type, right, 0, WORLD, &requests[1]));
    MPI_Type_free(&type);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
}

// Likewise each communicator, while its ranks stand for other world ranks.
static void reordered_ranks(void) {
  for (int step = 1; step >= -1; step -= 2) {
    MPI_Comm comm;
    int own;
    MPI_Comm_split(WORLD, 0, step * rank, &comm);
    MPI_Comm_rank(comm, &own);
    const int to = (own + 3 + step) % 3;
    SENDS(20, 20, MPI_Sendrecv_replace(out, 5, MPI_INT, to, 0, MPI_ANY_SOURCE, 0, comm, IGNORE));
    MPI_Comm_free(&comm);
  }
}

// A broadcast among one rank, of pages that are never touched.
static void past_2_gib(void) {
  const long bytes = 3L << 30;
  void* pages = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  CHECK(pages != MAP_FAILED);
  MOVES(bytes, 0, MPI_Bcast(pages, 3 << 27, MPI_DOUBLE, 0, MPI_COMM_SELF));
#if MPI_VERSION >= 4
  MOVES(bytes, 0, MPI_Bcast_c(pages, bytes, MPI_BYTE, 0, MPI_COMM_SELF));
#endif
  munmap(pages, bytes);
}

static void new_in_mpi_4(void) {
#if MPI_VERSION >= 4
  MPI_Request requests[2];
  MOVES(0, 8000, MPI_Irecv_c(out, 2000, MPI_DOUBLE, left, 0, WORLD, &requests[0]));
  SENDS(8000, 0, MPI_Send_c(in, 1000, MPI_DOUBLE, right, 0, WORLD));
  MPI_Wait(&requests[0], IGNORE);
  // MPICH does not say what this received.
  SENDS(12, NOT_KNOWN, MPI_Isendrecv(in, 3, MPI_INT, right, 0, out, 3, MPI_INT, left, 0, WORLD, &requests[0]));
  MPI_Wait(&requests[0], IGNORE);
  MPI_Precv_init(out, 2, 3, MPI_INT, left, 0, WORLD, MPI_INFO_NULL, &requests[0]);
  MPI_Psend_init(in, 2, 3, MPI_INT, right, 0, WORLD, MPI_INFO_NULL, &requests[1]);
  SENDS(24, 24, MPI_Startall(2, requests));
  MPI_Pready_range(0, 1, requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  for (int i = 0; i < 2; i++) MPI_Request_free(&requests[i]);
#endif
}

void messages(void) {
  blocking();
  every_completion();
  persistent_and_cancelled();
  types_freed_in_flight();
  reordered_ranks();
  past_2_gib();
  new_in_mpi_4();
}
