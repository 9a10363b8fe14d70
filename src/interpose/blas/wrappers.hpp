#pragma once

#include "interpose/loader/slot.hpp"
#include "kernels/symbol.hpp"

namespace perfint::interpose::blas {

Wrapper wrapper_for(const kernels::Symbol& symbol) noexcept;

}  // namespace perfint::interpose::blas
