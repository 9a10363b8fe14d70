#include "bytes.h"

int rank, right, left;
int in[4096], out[4096];
static FILE* expected;

void expect(const char* file, int line, long sent, long received) {
  fprintf(expected, "%s %d %ld %ld\n", file, line, sent, received);
}

void expect_message(int from, int to, long bytes) { fprintf(expected, "matrix %d %d %ld\n", from, to, bytes); }

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  right = (rank + 1) % 3;
  left = (rank + 2) % 3;
  char name[32];
  snprintf(name, sizeof name, "expected-%d.txt", rank);
  expected = fopen(name, "w");
  CHECK(expected);
  messages();
  collectives();
  remote_memory_and_files();
  fclose(expected);
  return MPI_Finalize();
}
