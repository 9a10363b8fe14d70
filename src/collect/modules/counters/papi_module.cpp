#include "collect/modules/counters/papi_module.hpp"

#include <papi.h>

#include <array>

#include "trace/rows/counters.hpp"

namespace perfint::collect {
namespace {

/// PAPI runs one event set for each component.
struct ComponentSet {
  int component = -1;
  int handle = PAPI_NULL;
  std::size_t events = 0;
  bool runs = false;
};

struct AddedEvent {
  ComponentSet* set = nullptr;
  std::size_t position = 0;
};

constexpr std::size_t most_events = trace::Counter::capacity;
constinit std::array<ComponentSet, most_events> component_sets;
constinit std::array<AddedEvent, most_events> added_events;

AddedEvent add_event(const char* name) {
  int code = 0;
  if (PAPI_event_name_to_code(name, &code) != PAPI_OK) return {};
  const int component = PAPI_get_event_component(code);
  ComponentSet* set = component_sets.data();
  while (set->component >= 0 && set->component != component) ++set;
  if (set->handle == PAPI_NULL && PAPI_create_eventset(&set->handle) != PAPI_OK) return {};
  set->component = component;
  if (PAPI_add_event(set->handle, code) != PAPI_OK) return {};
  return {set, set->events++};
}

void start_events(const char* const* events, std::size_t count, bool* started) {
  if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT) return;
  for (std::size_t index = 0; index < count; ++index) added_events[index] = add_event(events[index]);
  for (ComponentSet& set : component_sets) set.runs = set.events > 0 && PAPI_start(set.handle) == PAPI_OK;
  for (std::size_t index = 0; index < count; ++index) {
    started[index] = added_events[index].set && added_events[index].set->runs;
  }
}

bool read_events(long long* values) {
  for (const ComponentSet& set : component_sets) {
    if (!set.runs) continue;
    std::array<long long, most_events> of_set{};
    if (PAPI_read(set.handle, of_set.data()) != PAPI_OK) return false;
    std::size_t next = 0;
    for (const AddedEvent& event : added_events) {
      if (event.set == &set) values[next] = of_set[event.position];
      if (event.set && event.set->runs) ++next;
    }
  }
  return true;
}

/// PAPI stays initialised, since after PAPI_shutdown the program's PAPI_library_init crashes in 7.0 on Intel
/// processors.
void stop_events() {
  for (ComponentSet& set : component_sets) {
    if (set.runs) PAPI_stop(set.handle, nullptr);
    if (set.handle != PAPI_NULL && PAPI_cleanup_eventset(set.handle) == PAPI_OK) PAPI_destroy_eventset(&set.handle);
    set = {};
  }
}

}  // namespace
}  // namespace perfint::collect

extern "C" [[gnu::visibility("default")]] constinit const perfint::collect::PapiModule perfint_papi_module{
    perfint::collect::start_events, perfint::collect::read_events, perfint::collect::stop_events};
