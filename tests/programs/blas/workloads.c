// Calls of known shapes. The first argument picks one of the functions below.
#include <errno.h>

#include "cases.h"
#include "perfint.h"

void dscal_(const int* n, const double* alpha, double* x, const int* incx);

static double a[600 * 600], b[600 * 600], c[600 * 600];

static inline __attribute__((always_inline)) void multiply(int m, int n, int k) {
  const double one = 1, zero = 0;
  dgemm_("n", "T", &m, &n, &k, &one, a, &m, b, &n, &zero, c, &m, 1, 1);
}

// dgemm 10, of 2 x 200 x 300 x 400 flops each.
NOINLINE static void ten_products(void) {
  for (int call = 0; call < 10; call++) multiply(200, 300, 400);
}

// dscal 20,000, one of each length from 1 to 20,000. With an increment of 0 it returns at once.
NOINLINE static void many_shapes(void) {
  const double two = 2;
  const int increment = 0;
  for (int n = 1; n <= 20000; n++) dscal_(&n, &two, c, &increment);
}

// ddot 10,000,000, of length 8.
NOINLINE static void tiny_calls(void) {
  errno = EDOM;
  for (int call = 0; call < 10000000; call++) CHECK(ddot_(RAMP_ARGUMENTS) == ramp_dot_ramp);
  CHECK(*(volatile int*)&errno == EDOM);
}

// ddot 3,000 from one place: half of them in the region "odd", and none in "idle".
NOINLINE static void in_regions(void) {
  for (int call = 0; call < 3000; call++) {
    const char* const region = call % 2 ? "odd" : "even";
    perfint_region_begin(region);
    CHECK(ddot_(RAMP_ARGUMENTS) == ramp_dot_ramp);
    perfint_region_end(region);
  }
  perfint_region_begin("idle");
  perfint_region_end("idle");
}

// dgemm for 0.4 s of CPU time.
NOINLINE static void busy_products(void) {
  for (const double end = cpu_seconds() + 0.4; cpu_seconds() < end;) multiply(300, 300, 300);
}

// Stands in for a routine that is still running when its process ends.
static int ends_in_handler;
void xerbla_(const char* name, const int* info, size_t length) {
  (void)name;
  (void)info;
  (void)length;
  if (!ends_in_handler) return;
  CHECK(ddot_(RAMP_ARGUMENTS) == ramp_dot_ramp);
  const struct timespec wait = {.tv_nsec = 200000000};
  nanosleep(&wait, NULL);
  exit(0);
}

// dgemm 1, which lasts 0.2 s and never returns; ddot 1, from its error handler.
NOINLINE static void open_call(void) {
  ends_in_handler = 1;
  multiply(-1, 1, 1);
  CHECK(!"xerbla_ was not called");
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  for (size_t i = 0; i < sizeof a / sizeof *a; i++) a[i] = b[i] = 1;
  if (!strcmp(argv[1], "ten_products")) ten_products();
  if (!strcmp(argv[1], "many_shapes")) many_shapes();
  if (!strcmp(argv[1], "tiny_calls")) tiny_calls();
  if (!strcmp(argv[1], "in_regions")) in_regions();
  if (!strcmp(argv[1], "busy_products")) busy_products();
  if (!strcmp(argv[1], "open_call")) open_call();
  return 0;
}
