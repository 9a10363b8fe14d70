// Usage: scenarios MODE [PLUGIN]. Each mode is a function below, which says what it must show.
#include <dlfcn.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "check.h"

#define WORLD MPI_COMM_WORLD

int from_library(void);

static int rank, ranks;
static char in[4096], out[4096];
static const char* plugin_path;

static void hello(void) {
  if (rank == 0) puts("hello");
}

// Four ranks each send ten messages of 1 KiB to the next, and gather 8 bytes in place.
static void ring(void) {
  for (int i = 0; i < 10; i++) {
    MPI_Sendrecv(in, 1024, MPI_BYTE, (rank + 1) % ranks, 0, out, 4096, MPI_BYTE, MPI_ANY_SOURCE, 0, WORLD,
                 MPI_STATUS_IGNORE);
  }
  long all[4] = {rank};
  MPI_Gather(rank == 0 ? MPI_IN_PLACE : all, 1, rank == 0 ? MPI_DATATYPE_NULL : MPI_LONG, all, 1, MPI_LONG, 0, WORLD);
  CHECK(rank != 0 || (all[1] == 1 && all[2] == 2 && all[3] == 3));
  MPI_Comm half;
  MPI_Comm_split(WORLD, rank % 2, 0, &half);
  int pair[2];
  MPI_Allgather(&rank, 1, MPI_INT, pair, 1, MPI_INT, half);
  CHECK(pair[0] == rank % 2 && pair[1] == rank % 2 + 2);
}

// Rank 0 sends 10, 20 and 30 bytes to rank 1, from two lines. Both call MPI from a library and from a plug-in.
static void sites(void) {
  if (rank == 0) {
    MPI_Send(in, 10, MPI_BYTE, 1, 0, WORLD);                                   // the first send
    for (int i = 2; i <= 3; i++) MPI_Send(in, 10 * i, MPI_BYTE, 1, 0, WORLD);  // the other sends
  } else {
    for (int i = 0; i < 3; i++) MPI_Recv(out, 99, MPI_BYTE, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
  }
  void* plugin = dlopen(plugin_path, RTLD_NOW);
  CHECK(plugin && from_library() && ((int (*)(void))dlsym(plugin, "from_plugin"))());
  dlclose(plugin);
}

static void no_finalize(void) {
  for (int i = 0; i < 20; i++) MPI_Barrier(WORLD);
  exit(0);
}

// Two ranks, of which only rank 0 pauses: it counts 2 barriers of 5, and one receive of 8 bytes of two.
static void pauses(void) {
  MPI_Request counted, not_counted;
  MPI_Barrier(WORLD);
  MPI_Irecv(out, 99, MPI_BYTE, rank, 1, WORLD, &counted);
  if (rank == 0) MPI_Pcontrol(0);
  MPI_Irecv(out + 99, 99, MPI_BYTE, rank, 2, WORLD, &not_counted);
  for (int tag = 1; tag <= 2; tag++) MPI_Send(in, 8 * tag, MPI_BYTE, rank, tag, WORLD);
  MPI_Wait(&counted, MPI_STATUS_IGNORE);
  for (int i = 0; i < 3; i++) MPI_Barrier(WORLD);
  MPI_Pcontrol(1);
  MPI_Wait(&not_counted, MPI_STATUS_IGNORE);
  MPI_Barrier(WORLD);  // after the pause
}

static long resident_pages(void) {
  long size = 0, resident = 0;
  FILE* file = fopen("/proc/self/statm", "r");
  CHECK(file && fscanf(file, "%ld %ld", &size, &resident) == 2);
  fclose(file);
  return resident;
}

// One rank polls 2,000,000 times and makes 100,000 requests and 3,000 communicators, in the same memory.
static void polls(void) {
  long pages = 0;
  for (int round = 0; round < 10; round++) {
    if (round == 2) pages = resident_pages();
    int flag;
    for (int i = 0; i < 200000; i++) MPI_Iprobe(0, 0, WORLD, &flag, MPI_STATUS_IGNORE);
    for (int i = 0; i < 10000; i++) {
      MPI_Request request;
      MPI_Irecv(out, 8, MPI_BYTE, 0, 0, WORLD, &request);
      MPI_Send(in, 1, MPI_BYTE, 0, 0, WORLD);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    for (int i = 0; i < 300; i++) {
      MPI_Comm comm;
      MPI_Comm_dup(WORLD, &comm);
      MPI_Comm_free(&comm);
    }
  }
  CHECK((resident_pages() - pages) * sysconf(_SC_PAGESIZE) < 4 << 20);
}

// One rank calls MPI_Comm_rank once from each of 5,000 places, which is more than a trace has rows for.
static void many_sites(void) {
#define TEN(call) call call call call call call call call call call
#define FIVE(call) call call call call call
  FIVE(TEN(TEN(TEN(MPI_Comm_rank(WORLD, &rank);))))
}

// One rank calls MPI_Barrier 3 times, and a forked child MPI_Wtime twice.
static void forks(void) {
  for (int i = 0; i < 3; i++) MPI_Barrier(WORLD);
  const pid_t child = fork();
  if (child == 0) _exit(MPI_Wtime() > MPI_Wtime() + 1);
  int status = 1;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

// Two ranks, with no MPI_Init: rank 0 sends 12 bytes to rank 1, and both call MPI_Barrier once.
static int session_alone(void) {
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
  MPI_Session session;
  MPI_Group group;
  MPI_Comm comm;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "perfint.test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  MPI_Group_free(&group);
  MPI_Comm_rank(comm, &rank);
  if (rank == 0) MPI_Send(in, 12, MPI_BYTE, 1, 0, comm);
  if (rank == 1) MPI_Recv(out, 99, MPI_BYTE, 0, 0, comm, MPI_STATUS_IGNORE);
  MPI_Barrier(comm);
  MPI_Comm_free(&comm);
  return MPI_Session_finalize(&session);
#else
  return 1;
#endif
}

static int before_init(void) {
  static char version[MPI_MAX_LIBRARY_VERSION_STRING];
  int length, initialized;
  MPI_Get_library_version(version, &length);
  MPI_Initialized(&initialized);
  printf("%d %s\n", initialized, version);
  return 0;
}

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*run)(void);
  } modes[] = {{"hello", hello},   {"ring", ring},   {"sites", sites},           {"no_finalize", no_finalize},
               {"pauses", pauses}, {"polls", polls}, {"many_sites", many_sites}, {"forks", forks}};
  CHECK(argc >= 2);
  plugin_path = argv[2];
  if (strcmp(argv[1], "session_alone") == 0) return session_alone();
  if (strcmp(argv[1], "before_init") == 0) return before_init();
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &ranks);
  for (size_t i = 0; i < sizeof modes / sizeof modes[0]; i++) {
    if (strcmp(argv[1], modes[i].name) == 0) modes[i].run();
  }
  return MPI_Finalize();
}
