#pragma once

#include <array>

#include "trace/column.hpp"

namespace perfint::trace {

using BlasTables = TableList<>;

}  // namespace perfint::trace
