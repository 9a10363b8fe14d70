// Uses LIKWID's markers as its manual does, and checks their answers. Run it with the groups OS and BRANCH.
// With THROUGH_DLOPEN it finds them as LIKWID.jl does, in the library that its argument names.
#include <dlfcn.h>
#include <errno.h>
#include <likwid.h>
#include <math.h>

#include "pages.h"

#ifdef THROUGH_DLOPEN
static void* library;
#define LIKWID(function) ((__typeof__(&(function)))dlsym(library, #function))
#else
#define LIKWID(function) function
#endif

struct Totals {
  int event_count, calls;
  double events[8], seconds;
};

static struct Totals totals_of(const char* tag, int room) {
  struct Totals totals = {.event_count = room, .events = {-1, -1, -1, -1, -1, -1, -1, -1}};
  LIKWID(likwid_markerGetRegion)(tag, &totals.event_count, totals.events, &totals.seconds, &totals.calls);
  return totals;
}

static void touch_in(const char* tag, long pages) {
  CHECK(LIKWID(likwid_markerStartRegion)(tag) == 0);
  touch_pages(pages);
  CHECK(LIKWID(likwid_markerStopRegion)(tag) == 0);
}

static void check_answers(void) {
  CHECK(LIKWID(likwid_markerRegisterRegion)("only registered") == 0);
  touch_in("touch", 500);
  CHECK(LIKWID(likwid_markerResetRegion)("touch") == 0);
  touch_in("touch", 100);
  touch_in("touch", 200);
  struct Totals totals = totals_of("touch", 8);
  CHECK(totals.calls == 2 && totals.seconds > 0 && totals.event_count == 4 && totals.events[1] == 300);
  CHECK(LIKWID(perfmon_getNumberOfEvents)(LIKWID(perfmon_getIdOfActiveGroup)()) == 4);
  totals = totals_of("touch", 1);
  CHECK(totals.event_count == 1 && totals.events[1] == -1);

  CHECK(LIKWID(likwid_markerStartRegion)("a") == 0 && LIKWID(likwid_markerStartRegion)("b") == 0);
  CHECK(LIKWID(likwid_markerResetRegion)("a") == -EFAULT);
  CHECK(LIKWID(likwid_markerStopRegion)("a") == 0);
  touch_pages(50);
  CHECK(LIKWID(likwid_markerStopRegion)("b") == 0);
  CHECK(LIKWID(likwid_markerStopRegion)("b") == -EFAULT);

  LIKWID(likwid_markerNextGroup)();
  CHECK(LIKWID(perfmon_getIdOfActiveGroup)() == 1 && totals_of("touch", 8).calls == 0);
  touch_in("touch", 40);
  totals = totals_of("touch", 8);
  CHECK(totals.calls == 1 && (isnan(totals.events[0]) || totals.events[0] > 0));
  LIKWID(likwid_markerNextGroup)();
  CHECK(totals_of("touch", 8).calls == 2);
}

int main(int count, char** words) {
#ifdef THROUGH_DLOPEN
  library = dlopen(words[1], RTLD_LAZY | RTLD_LOCAL);
  CHECK(library);
#endif
  LIKWID(likwid_markerInit)();
  if (count > 2) {
    printf("%s: start gave %d\n", words[2], LIKWID(likwid_markerStartRegion)("real"));
    LIKWID(likwid_markerStopRegion)("real");
    printf("calls %d\n", totals_of("real", 8).calls);
  } else {
    check_answers();
  }
  LIKWID(likwid_markerClose)();
}
