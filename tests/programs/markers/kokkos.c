// Calls a tool as Kokkos does: it opens the library that KOKKOS_TOOLS_LIBS names, and skips the callbacks it lacks.
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include "check.h"

int main(void) {
  void* tool = dlopen(getenv("KOKKOS_TOOLS_LIBS"), RTLD_NOW | RTLD_GLOBAL);
  CHECK(tool);
  void (*request)(uint32_t, bool*) = dlsym(tool, "kokkosp_request_tool_settings");
  void (*push)(const char*) = dlsym(tool, "kokkosp_push_profile_region");
  void (*pop)(void) = dlsym(tool, "kokkosp_pop_profile_region");
  void (*begin)(const char*, uint32_t, uint64_t*) = dlsym(tool, "kokkosp_begin_parallel_for");
  void (*end)(uint64_t) = dlsym(tool, "kokkosp_end_parallel_for");

  bool fences[256] = {true};
  if (request) request(1, fences);
  printf("fences %d\n", fences[0]);
  if (push) push("solve");
  for (int round = 0; round < 3; round++) {
    uint64_t id = 0;
    begin("axpy", 0, &id);
    end(id);
  }
  if (pop) pop();
}
