#pragma once

#include "interpose/loader/slot.hpp"
#include "interpose/mpi/routine.hpp"

namespace perfint::interpose::mpi {

/// The wrapper that does no more than the routine needs.
Wrapper wrapper_for(const Routine& routine);

}  // namespace perfint::interpose::mpi
