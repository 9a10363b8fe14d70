#include "bytes.h"

#define INT MPI_INT

// As MOVES, with the right-hand neighbour as the target.
#define ACCESSES(sent, received, call) (expect_access(sent, received), MOVES(sent, received, call))

static void expect_access(long sent, long received) {
  if (sent > 0) expect_message(rank, right, sent);
  if (received > 0) expect_message(right, rank, received);
}

// The window's ranks run backwards.
static void one_sided(void) {
  MPI_Comm comm;
  MPI_Win win;
  MPI_Request request;
  void* memory;
  MPI_Comm_split(WORLD, 0, -rank, &comm);
  MPI_Win_allocate(4096, 4, MPI_INFO_NULL, comm, &memory, &win);
  MPI_Comm_free(&comm);
  const int to = 2 - right;
  MPI_Win_lock_all(0, win);
  ACCESSES(40, 0, MPI_Put(in, 10, INT, to, 0, 10, INT, win));
  ACCESSES(0, 0, MPI_Put(in, 10, INT, MPI_PROC_NULL, 0, 10, INT, win));
  ACCESSES(0, 28, MPI_Get(out, 7, INT, to, 20, 7, INT, win));
  ACCESSES(12, 0, MPI_Accumulate(in, 3, INT, to, 30, 3, INT, MPI_SUM, win));
  ACCESSES(8, 8, MPI_Get_accumulate(in, 2, INT, out + 10, 2, INT, to, 40, 2, INT, MPI_SUM, win));
  ACCESSES(0, 4, MPI_Fetch_and_op(NULL, out + 20, INT, to, 50, MPI_NO_OP, win));
  ACCESSES(4, 4, MPI_Compare_and_swap(in, in + 1, out + 30, INT, to, 60, win));
  ACCESSES(0, 20, MPI_Rget(out + 40, 5, INT, to, 70, 5, INT, win, &request));
  MPI_Wait(&request, IGNORE);
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
}

static void files(void) {
  MPI_File file;
  MPI_Request request;
  char name[32];
  snprintf(name, sizeof name, "data-%d", rank);
  MPI_File_open(MPI_COMM_SELF, name, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
  MOVES(400, 0, MPI_File_write_at(file, 0, in, 100, INT, IGNORE));
  MOVES(0, 40, MPI_File_read_at(file, 360, out, 100, INT, IGNORE));  // up to the end of the file
  MOVES(0, 24, MPI_File_iread_at(file, 0, out, 6, INT, &request));
  MPI_Wait(&request, IGNORE);
  MOVES(32, 0, MPI_File_iwrite_at(file, 0, in, 8, INT, &request));
  MPI_Wait(&request, IGNORE);
  MOVES(0, 36, MPI_File_read_all_begin(file, out, 9, INT));
  MOVES(0, 0, MPI_File_read_all_end(file, out, IGNORE));
#if MPI_VERSION >= 4
  MOVES(8000, 0, MPI_File_write_at_c(file, 0, in, 1000, MPI_DOUBLE, IGNORE));
#endif
  MPI_File_close(&file);
}

void remote_memory_and_files(void) {
  one_sided();
  files();
}
