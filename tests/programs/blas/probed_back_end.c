// Calls: ddot 1. The one that the library makes as it is loaded is not the program's.
#include "cases.h"

int main(void) { return ddot_(RAMP_ARGUMENTS) != ramp_dot_ramp; }
