#pragma once

#include <cstddef>
#include <cstdint>

/// The counters that only PAPI can read. They are of a process or a host, so the main thread alone counts them.
namespace perfint::collect {

/// Loads PAPI if the plan has such counters.
void start_papi_counters();

struct PapiReadings {
  std::size_t size = 0;
  const std::uint8_t* counters = nullptr;
  const long long* values = nullptr;
  std::uint64_t time_ns = 0;
};
/// Not in a signal handler. What it gives is valid until the next call.
PapiReadings read_papi_counters() noexcept;

/// True while perfint itself is starting PAPI.
bool is_starting_papi() noexcept;
void yield_papi_counters() noexcept;
/// In a forked child, where PAPI would give the parent's counts.
void abandon_papi_counters() noexcept;

}  // namespace perfint::collect
