#include "counters.hpp"

#include <fmt/format.h>

#include <array>

#ifdef PERFINT_HAS_PAPI
#include <papi.h>
#endif

#include "common/user_error.hpp"
#include "diagnostics.hpp"

namespace perfint::sampler {

#ifdef PERFINT_HAS_PAPI

void Counters::set(std::span<const std::string> events, std::size_t line) {
  events_.clear();
  if (event_set_ != PAPI_NULL) PAPI_cleanup_eventset(event_set_);
  if (events.empty()) return;
  if (event_set_ == PAPI_NULL) {
    const int version = PAPI_library_init(PAPI_VER_CURRENT);
    const int status = version == PAPI_VER_CURRENT ? PAPI_create_eventset(&event_set_) : version;
    if (status != PAPI_OK) throw UserError(fmt::format("PAPI did not start: error {}", status));
  }
  for (const std::string& event : events) {
    int status = PAPI_add_named_event(event_set_, event.c_str());
    // An event may be accepted, and still not be countable.
    if (status == PAPI_OK) {
      status = PAPI_start(event_set_);
      if (status == PAPI_OK) {
        PAPI_stop(event_set_, nullptr);
        events_.push_back(event);
        continue;
      }
      PAPI_remove_named_event(event_set_, event.c_str());
    }
    report_fault(fmt::format("Dropping counter {}, and its column: {}", event, PAPI_strerror(status)), line);
  }
}

void Counters::start() const {
  if (!events_.empty()) PAPI_start(event_set_);
}

std::vector<std::int64_t> Counters::stop() const {
  if (events_.empty()) return {};
  std::array<long long, 256> counts{};  // more than a set can hold
  if (const int status = PAPI_stop(event_set_, counts.data()); status != PAPI_OK) {
    throw UserError(fmt::format("Cannot read the counters: {}", PAPI_strerror(status)));
  }
  return {counts.begin(), counts.begin() + std::ssize(events_)};
}

#else

void Counters::set(std::span<const std::string> events, std::size_t /*line*/) {
  if (!events.empty()) throw UserError("PAPI support not enabled: perfint was built without it");
}
void Counters::start() const {}
std::vector<std::int64_t> Counters::stop() const { return {}; }

#endif

}  // namespace perfint::sampler
