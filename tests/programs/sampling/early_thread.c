// Joins a thread that a library constructor started before main (and before
// the constructor of any preloaded library).
// Right answer: it finishes; a profile shows 0.3 s in early_work on a second thread.

#include "check.h"

int early_join(void);

int main(void) {
  CHECK(early_join());
  return 0;
}
