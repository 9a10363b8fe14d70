#pragma once

#include <array>

#include "trace/column.hpp"

namespace perfint::trace {

using MpiTables = TableList<>;

}  // namespace perfint::trace
