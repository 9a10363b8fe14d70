#pragma once

#include <array>

#include "trace/column.hpp"

namespace perfint::trace {

using CounterTables = TableList<>;

}  // namespace perfint::trace
