// The tool that Kokkos is given when the user names none. It needs only to define the callbacks: the preload rebinds
// them, as it does those of any other tool.
#include <stdbool.h>
#include <stdint.h>

void kokkosp_push_profile_region(const char* name) { (void)name; }
void kokkosp_pop_profile_region(void) {}

static void begin_kernel(const char* name, uint32_t device, uint64_t* id) {
  (void)name;
  (void)device;
  *id = 0;
}
void kokkosp_begin_parallel_for(const char* name, uint32_t device, uint64_t* id) { begin_kernel(name, device, id); }
void kokkosp_begin_parallel_reduce(const char* name, uint32_t device, uint64_t* id) { begin_kernel(name, device, id); }
void kokkosp_begin_parallel_scan(const char* name, uint32_t device, uint64_t* id) { begin_kernel(name, device, id); }
void kokkosp_end_parallel_for(uint64_t id) { (void)id; }
void kokkosp_end_parallel_reduce(uint64_t id) { (void)id; }
void kokkosp_end_parallel_scan(uint64_t id) { (void)id; }

// Kokkos would otherwise wait for the device around every kernel, which changes how a GPU program runs.
void kokkosp_request_tool_settings(uint32_t settings, bool* requires_global_fencing) {
  if (settings > 0) *requires_global_fencing = false;
}
