#pragma once

struct perfint_measurement;
struct perfint_measure_options;

namespace perfint::collect {

/// lib/perfint/measure.so is what lies behind perfint_measure. It brings a C++ runtime, so it is loaded only then.
struct MeasureModule {
  static constexpr const char* symbol = "perfint_measure_module";

  perfint_measurement* (*measure)(const char* prefix, const char* groups, void (*function)(void*), void* argument,
                                  const perfint_measure_options* options);
  void (*release)(perfint_measurement* measurement);
  /// On each thread that starts once the module is loaded.
  void (*thread_started)();
};

}  // namespace perfint::collect
