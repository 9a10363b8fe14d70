// Takes ddot_'s address in static data, in code and with dlsym; all must compare equal.
// Calls: ddot_ 3 (one through each pointer).
#include "cases.h"

Dot* volatile in_data = ddot_;

int main(void) {
  Dot* volatile in_code = ddot_;
  Dot* looked_up = (Dot*)dlsym(RTLD_DEFAULT, "ddot_");
  CHECK(in_data == in_code && in_code == looked_up);
  CHECK(in_data(RAMP_ARGUMENTS) == ramp_dot_ramp);
  CHECK(in_code(RAMP_ARGUMENTS) == ramp_dot_ramp);
  CHECK(looked_up(RAMP_ARGUMENTS) == ramp_dot_ramp);
  return 0;
}
