#pragma once

#include <cstddef>

namespace perfint::collect {

/// lib/perfint/papi.so counts the events of PAPI's components other than perf_event, such as sde, rapl and net.
struct PapiModule {
  static constexpr const char* symbol = "perfint_papi_module";

  /// Starts as many of the events as it can, and tells which.
  void (*start)(const char* const* events, std::size_t count, bool* started);
  /// Gives a value for each event that was started, in their order.
  bool (*read)(long long* values);
  /// Leaves PAPI as if it had never been used.
  void (*stop)();
};

}  // namespace perfint::collect
