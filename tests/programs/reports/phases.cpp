// Usage: phases SOLVE_SECONDS ASSEMBLE_SECONDS. Spends that much CPU time in each, the second in a lambda.
#include <cstdlib>

#include "check.h"

namespace physics {

template <class Body>
NOINLINE void for_all(const Body& body) {
  body();
  __asm__ volatile("");
}

template <int Order>
NOINLINE void solve(double seconds) {
  burn(seconds);  // the hot line
}

NOINLINE void assemble(double seconds) {
  for_all([&] { burn(seconds); });
}

}  // namespace physics

int main(int count, char** words) {
  CHECK(count == 3);
  physics::solve<2>(std::atof(words[1]));
  physics::assemble(std::atof(words[2]));
}
