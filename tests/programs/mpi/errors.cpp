// One rank makes erroneous calls, and prints what comes of them, which must be the same under a profiler.
// It leaves an error handler 3 times by longjmp and 3 times by an exception, and after each calls MPI_Barrier from a
// shallower and from a deeper frame: 12 in all. The handler calls MPI_Error_class once for each error.
// With an argument it ends in a fatal error instead.
#include <mpi.h>

#include <array>
#include <csetjmp>

#include "check.h"

namespace {

enum class Exit { by_return, by_longjmp, by_exception };
Exit way_out = Exit::by_return;
std::jmp_buf landing;
int errors = 0;
std::array<int, 64> data;

void on_error(MPI_Comm* /*comm*/, int* code, ...) {
  int kind = 0;
  MPI_Error_class(*code, &kind);
  printf("error %d of class %d\n", ++errors, kind);
  if (way_out == Exit::by_longjmp) std::longjmp(landing, 1);
  if (way_out == Exit::by_exception) throw kind;
}

void show(int result) { printf("failed: %d\n", result != MPI_SUCCESS); }

void wrong_arguments() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Datatype predefined = MPI_INT;
  show(MPI_Send(data.data(), 1, MPI_INT, 99, 0, world));
  show(MPI_Send(data.data(), -1, MPI_INT, 0, 0, world));
  show(MPI_Send(data.data(), 1, MPI_DATATYPE_NULL, 0, 0, world));
  show(MPI_Send(data.data(), 1, MPI_INT, 0, 0, MPI_COMM_NULL));
  show(MPI_Irecv(data.data(), 1, MPI_INT, -77, 0, world, &request));
  show(MPI_Bcast(data.data(), 1, MPI_INT, 5, world));
  show(MPI_Allreduce(MPI_IN_PLACE, data.data(), 1, MPI_INT, MPI_OP_NULL, world));
  show(MPI_Wait(nullptr, MPI_STATUS_IGNORE));
  show(MPI_Waitall(-1, &request, MPI_STATUSES_IGNORE));
  show(MPI_Start(&request));
  show(MPI_Comm_free(&world));
  show(MPI_Type_free(&predefined));
}

/// The first receive gets its 8 bytes; the second is too short.
void truncated_receive() {
  std::array<MPI_Request, 2> requests{};
  MPI_Irecv(&data[16], 4, MPI_INT, 0, 1, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(&data[32], 1, MPI_INT, 0, 2, MPI_COMM_WORLD, &requests[1]);
  for (int tag = 1; tag <= 2; ++tag) MPI_Rsend(data.data(), 2, MPI_INT, 0, tag, MPI_COMM_WORLD);
  int kind = 0;
  PMPI_Error_class(MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE), &kind);
  printf("class %d\n", kind);
}

NOINLINE void fail() {
  volatile char frame[512];
  frame[0] = 0;
  MPI_Ssend(data.data(), 1, MPI_INT, 99 + frame[0], 0, MPI_COMM_WORLD);
  CHECK(false);
}

/// Its frame lies over those that were left, and does not overwrite them.
NOINLINE void barrier_from_deep() {
  volatile char frame[32'768];
  frame[0] = 0;
  CHECK(MPI_Barrier(MPI_COMM_WORLD) == frame[0]);
}

NOINLINE void leave_by_longjmp() {
  way_out = Exit::by_longjmp;
  if (setjmp(landing) == 0) fail();
}

NOINLINE void leave_by_exception() {
  way_out = Exit::by_exception;
  try {
    fail();
  } catch (int kind) {
    printf("caught %d\n", kind);
  }
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  if (argc > 1) fail();
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(on_error, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
  wrong_arguments();
  truncated_receive();
  for (int round = 0; round < 6; ++round) {
    round % 2 == 0 ? leave_by_longjmp() : leave_by_exception();
    barrier_from_deep();
    MPI_Barrier(MPI_COMM_WORLD);
  }
  printf("errors: %d\n", errors);
  return MPI_Finalize();
}
