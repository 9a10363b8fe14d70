#pragma once

#include <array>

#include "trace/column.hpp"

namespace perfint::trace {

using GpuTables = TableList<>;

}  // namespace perfint::trace
