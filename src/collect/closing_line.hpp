#pragma once

#include <optional>

#include "collect/journal/recorder.hpp"

namespace perfint::collect {

/// Tells the user how to see the report, if this process speaks for the job. `saved` is empty if saving timed out.
void say_closing_line(std::optional<Saved> saved);

}  // namespace perfint::collect
