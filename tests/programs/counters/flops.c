// "scalar" does 2e8 floating-point operations in double precision, and "vector" the same in pairs.
#include <perfint.h>

typedef double Pair __attribute__((vector_size(16)));

int main(void) {
  volatile double source = 0.5;
  const double factor = source;
  double scalar = factor;
  perfint_region_begin("scalar");
  for (long round = 0; round < 100000000; round++) scalar = scalar * factor + factor;
  source = scalar;
  perfint_region_end("scalar");

  Pair pair = {source, source + 1};
  perfint_region_begin("vector");
  for (long round = 0; round < 50000000; round++) pair = pair * factor + factor;
  source = pair[0] + pair[1];
  perfint_region_end("vector");
}
