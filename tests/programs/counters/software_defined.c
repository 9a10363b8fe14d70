// Offers a counter of its own to PAPI's sde component.
#include <perfint.h>
#include <sde_lib.h>

static long long iterations;

int main(void) {
  papi_sde_register_counter(papi_sde_init("solver"), "iterations", PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_long_long,
                            &iterations);
  perfint_region_begin("solve");
  iterations += 123;
  perfint_region_end("solve");
  iterations += 1000;
}
