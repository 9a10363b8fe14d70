// The scope guard ends its region when an exception passes, and keeps a name that was a temporary.
#include <perfint.h>

#include <string>

int main() {
  for (int round = 0; round < 3; ++round) {
    try {
      const perfint::ScopedRegion literal("literal");
      const perfint::ScopedRegion built(std::string("a name too long to be kept in place ") + std::to_string(round));
      throw round;
    } catch (int thrown) {
      if (thrown != round) return 1;
    }
  }
}
