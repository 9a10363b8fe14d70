#pragma once

#include "collect/modules/counters/measure_module.hpp"

/// The preload's side of perfint_measure.
namespace perfint::collect {

/// Null, with a warning, if the module cannot be loaded. The function has then been called once.
perfint_measurement* measure(const char* groups, void (*function)(void*), void* argument,
                             const perfint_measure_options* options);
void release_measurement(perfint_measurement* measurement);

/// For each new thread.
void tell_measurement_of_thread();

}  // namespace perfint::collect
