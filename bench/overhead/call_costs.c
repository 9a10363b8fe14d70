// Usage: call_costs BATCHES. Prints, for each kind of call, its name and the ns per call of the fastest batch.

#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "perfint.h"

double ddot_(const int* n, const double* x, const int* incx, const double* y, const int* incy);
void dgemm_(const char* transa, const char* transb, const int* m, const int* n, const int* k, const double* alpha,
            const double* a, const int* lda, const double* b, const int* ldb, const double* beta, double* c,
            const int* ldc, size_t transa_length, size_t transb_length);

enum { rounds_per_batch = 4000 };
static const int one = 1, four = 4, eight = 8;
static const double values[16] = {1, 2, 3, 4, 5, 6, 7, 8}, unit = 1, zero = 0;
static int batches;

static void iprobe(void) {
  int flag;
  MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
}

static void allreduce(void) {
  double sum;
  MPI_Allreduce(values, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void exchange(void) {
  double received;
  MPI_Request requests[2];
  MPI_Irecv(&received, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Isend(values, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
  MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
}

static void ddot(void) { ddot_(&eight, values, &one, values, &one); }

static void dgemm(void) {
  double product[16];
  dgemm_("N", "N", &four, &four, &four, &unit, values, &four, values, &four, &zero, product, &four, 1, 1);
}

static void region(void) {
  perfint_region_begin("benchmark");
  perfint_region_end("benchmark");
}

static double now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static double batch_ns(void (*round)(void)) {
  const double start = now_ns();
  for (int count = 0; count < rounds_per_batch; count++) round();
  return (now_ns() - start) / rounds_per_batch;
}

static void measure(const char* name, void (*round)(void), int calls_per_round) {
  double best = batch_ns(round);
  for (int batch = 1; batch < batches; batch++) {
    const double ns = batch_ns(round);
    if (ns < best) best = ns;
  }
  printf("cost %s %.3f\n", name, best / calls_per_round);
}

static pthread_barrier_t together;

// Only a batch that the two threads ran side by side counts, so its time runs from barrier to barrier.
static void* ddot_beside_another_thread(void* result) {
  enum { batches_between_barriers = 50 };
  double* best = result;
  for (int batch = 0; batch < batches / 5; batch++) {
    pthread_barrier_wait(&together);
    const double start = now_ns();
    for (int count = 0; count < batches_between_barriers; count++) batch_ns(ddot);
    pthread_barrier_wait(&together);
    const double ns = (now_ns() - start) / (batches_between_barriers * rounds_per_batch);
    if (batch == 0 || ns < *best) *best = ns;
  }
  return NULL;
}

static void measure_threads(const char* name, unsigned threads) {
  double best[2] = {0, 0};
  pthread_t other;
  pthread_barrier_init(&together, NULL, threads);
  if (threads == 2) pthread_create(&other, NULL, ddot_beside_another_thread, &best[1]);
  ddot_beside_another_thread(&best[0]);
  if (threads == 2) pthread_join(other, NULL);
  pthread_barrier_destroy(&together);
  printf("cost %s %.3f\n", name, best[0] > best[1] ? best[0] : best[1]);
}

int main(int argc, char** argv) {
  batches = argc > 1 ? atoi(argv[1]) : 100;
  MPI_Init(&argc, &argv);
  measure("iprobe", iprobe, 1);
  measure("allreduce", allreduce, 1);
  measure("exchange", exchange, 4);
  measure("ddot", ddot, 1);
  measure("dgemm", dgemm, 1);
  measure("region", region, 1);
  measure_threads("one_thread", 1);
  measure_threads("two_threads", 2);
  MPI_Finalize();
  return 0;
}
