// The linker discards the long function, whose debug information then starts at address 0 and overlaps the kept one.
extern volatile int sink;

#define TIMES_8(statement) statement statement statement statement statement statement statement statement

__attribute__((visibility("hidden"))) void discarded(void) {
  TIMES_8(TIMES_8(TIMES_8(TIMES_8(sink = 1;))))  // in discarded
}

void kept(void) {
  sink = 2;
  sink = 3;
}
