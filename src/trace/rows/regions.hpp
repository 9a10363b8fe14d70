#pragma once

#include <array>

#include "trace/column.hpp"

namespace perfint::trace {

using RegionTables = TableList<>;

}  // namespace perfint::trace
