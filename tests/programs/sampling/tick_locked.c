// For 2 s, spends the first half of every period of the monotonic clock in
// first_half() and the rest in second_half(). The period equals the timer
// tick of a 250 Hz kernel.
// Right answer: 50% each. A sampler driven by the tick reports nearly 100:0.

#include "check.h"

static const double period_s = 0.004;
static inline __attribute__((always_inline)) int half(void) { return (long)(2 * wall_seconds() / period_s) % 2; }
NOINLINE void first_half(void) {
  while (half() == 0) spin(5000);
}

NOINLINE void second_half(void) {
  while (half() == 1) spin(5000);
}

int main(void) {
  for (const double end = wall_seconds() + 2; wall_seconds() < end;) {
    first_half();
    second_half();
  }
  return 0;
}
