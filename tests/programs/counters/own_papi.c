// Counts page faults with PAPI itself, inside a region.
#include <papi.h>
#include <perfint.h>

#include "pages.h"

int main(void) {
  int set = PAPI_NULL;
  long long before = 0, after = 0;
  CHECK(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT && PAPI_create_eventset(&set) == PAPI_OK);
  CHECK(PAPI_add_named_event(set, "perf::PAGE-FAULTS") == PAPI_OK && PAPI_start(set) == PAPI_OK);
  touch_pages(1);
  CHECK(PAPI_read(set, &before) == PAPI_OK && PAPI_read(set, &before) == PAPI_OK);
  touch_pages(400);
  CHECK(PAPI_stop(set, &after) == PAPI_OK && after - before == 400);
  PAPI_shutdown();
  perfint_region_begin("touch");
  touch_pages(600);
  perfint_region_end("touch");
}
