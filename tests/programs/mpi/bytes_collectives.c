#include "bytes.h"

// What MPI ignores on a rank is null there: asking for its size would end the job.
#define NONE MPI_DATATYPE_NULL
#define INT MPI_INT
#define HERE MPI_IN_PLACE

static const int counts[] = {1, 2, 3, 4}, places[] = {0, 32, 64, 96};

static void rooted(void) {
  const long own = 4L * counts[rank];
  if (rank == 1) {
    MOVES(20, 0, MPI_Bcast(out, 5, INT, 1, WORLD));
    MOVES(12, 12, MPI_Reduce(HERE, out, 3, INT, MPI_SUM, 1, WORLD));
    MOVES(8, 24, MPI_Gather(HERE, 0, NONE, out, 2, INT, 1, WORLD));
    MOVES(own, 24, MPI_Gatherv(HERE, 9, NONE, out, counts, places, INT, 1, WORLD));
    MOVES(24, 8, MPI_Scatter(in, 2, INT, HERE, 9, NONE, 1, WORLD));
    MOVES(24, own, MPI_Scatterv(in, counts, places, INT, out, 2, INT, 1, WORLD));
  } else {
    MOVES(0, 20, MPI_Bcast(out, 5, INT, 1, WORLD));
    MOVES(12, 0, MPI_Reduce(in, NULL, 3, INT, MPI_SUM, 1, WORLD));
    MOVES(8, 0, MPI_Gather(in, 2, INT, NULL, 9, NONE, 1, WORLD));
    MOVES(own, 0, MPI_Gatherv(in, counts[rank], INT, NULL, NULL, NULL, NONE, 1, WORLD));
    MOVES(0, 8, MPI_Scatter(NULL, 9, NONE, out, 2, INT, 1, WORLD));
    MOVES(0, own, MPI_Scatterv(NULL, NULL, NULL, NONE, out, counts[rank], INT, 1, WORLD));
  }
}

static void among_all(void) {
  const long own = 4L * counts[rank];
  const int mine[] = {counts[rank], counts[rank], counts[rank]}, ones[] = {1, 1, 1};
  const MPI_Datatype types[] = {MPI_CHAR, MPI_SHORT, MPI_DOUBLE}, same[] = {types[rank], types[rank], types[rank]};
  const long sizes[] = {1, 2, 8};
  MPI_Request request;
  MOVES(16, 16, MPI_Allreduce(HERE, out, 4, INT, MPI_SUM, WORLD));
  MOVES(8, 8, MPI_Scan(in, out, 2, INT, MPI_SUM, WORLD));
  MOVES(8, rank == 0 ? 0 : 8, MPI_Exscan(in, out, 2, INT, MPI_SUM, WORLD));
  MOVES(24, own, MPI_Reduce_scatter(in, out, counts, INT, MPI_SUM, WORLD));
  MOVES(24, 8, MPI_Reduce_scatter_block(in, out, 2, INT, MPI_SUM, WORLD));
  MOVES(8, 24, MPI_Allgather(HERE, 9, NONE, out, 2, INT, WORLD));
  MOVES(own, 24, MPI_Allgatherv(HERE, 9, NONE, out, counts, places, INT, WORLD));
  MOVES(24, 24, MPI_Alltoall(HERE, 9, NONE, out, 2, INT, WORLD));
  MOVES(24, 3 * own, MPI_Alltoallv(in, counts, places, INT, out, mine, places, INT, WORLD));
  MOVES(11, 3 * sizes[rank], MPI_Alltoallw(in, ones, places, types, out, ones, places, same, WORLD));
  MOVES(own, 24, MPI_Iallgatherv(in, counts[rank], INT, out, counts, places, INT, WORLD, &request));
  MOVES(0, 0, MPI_Wait(&request, IGNORE));
#if MPI_VERSION >= 4
  const MPI_Count large_counts[] = {1, 2, 3};
  const MPI_Aint large_places[] = {0, 8, 16};
  MOVES(own, 24, MPI_Allgatherv_c(in, counts[rank], INT, out, large_counts, large_places, INT, WORLD));
  MOVES(0, 0, MPI_Allreduce_init(in, out, 6, INT, MPI_SUM, WORLD, MPI_INFO_NULL, &request));
  for (int i = 0; i < 2; i++) {
    MOVES(24, 24, MPI_Start(&request));
    MPI_Wait(&request, IGNORE);
  }
  MPI_Request_free(&request);
#endif
}

static void among_neighbors(void) {
  MPI_Comm line, star;
  MPI_Cart_create(WORLD, 1, (int[]){3}, (int[]){0}, 0, &line);
  const long neighbors = rank == 1 ? 2 : 1;
  MOVES(8, 8 * neighbors, MPI_Neighbor_allgather(in, 2, INT, out, 2, INT, line));
  MOVES(8 * neighbors, 8 * neighbors, MPI_Neighbor_alltoall(in, 2, INT, out, 2, INT, line));
  MPI_Comm_free(&line);

  // Rank 0 sends one int to rank 1, and two to rank 2.
  const int hub[] = {0}, spokes[] = {1, 2}, *got = counts + (rank == 2);
  const int sources = rank == 0 ? 0 : 1, targets = rank == 0 ? 2 : 0;
  MPI_Dist_graph_create_adjacent(WORLD, sources, hub, counts, targets, spokes, counts, MPI_INFO_NULL, 0, &star);
  MOVES(6L * targets, 4L * rank, MPI_Neighbor_alltoallv(in, counts, places, INT, out, got, places, INT, star));
  MPI_Comm_free(&star);
}

// Ranks 0 and 1 face rank 2.
static void between_groups(void) {
  MPI_Comm group, inter;
  MPI_Comm_split(WORLD, rank / 2, 0, &group);
  MPI_Intercomm_create(group, 0, WORLD, rank == 2 ? 0 : 2, 5, &inter);
  const int roots[] = {MPI_PROC_NULL, MPI_ROOT, 1};
  const long facing = rank == 2 ? 2 : 1, at_root = rank == 1, at_leaf = rank == 2;
  MOVES(12 * at_root, 12 * at_leaf, MPI_Bcast(out, 3, INT, roots[rank], inter));
  MOVES(8 * at_leaf, 8 * at_root, MPI_Reduce(in, out, 2, INT, MPI_SUM, roots[rank], inter));
  MOVES(8 * at_leaf, 8 * at_root, MPI_Gather(in, 2, INT, out, 2, INT, roots[rank], inter));
  MOVES(8, 8 * facing, MPI_Allgather(in, 2, INT, out, 2, INT, inter));
  MOVES(4 * facing, 4 * facing, MPI_Alltoall(in, 1, INT, out, 1, INT, inter));
  if (rank == 2) {
    expect_message(2, 1, 36);
    MOVES(36, 0, MPI_Send(in, 9, INT, 1, 0, inter));
  }
  if (rank == 1) MOVES(0, 36, MPI_Recv(out, 99, INT, 0, 0, inter, IGNORE));
  MPI_Comm_free(&inter);
  MPI_Comm_free(&group);
}

void collectives(void) {
  rooted();
  among_all();
  among_neighbors();
  between_groups();
}
