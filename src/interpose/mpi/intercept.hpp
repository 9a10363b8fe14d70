#pragma once

#include "interpose/loader/slot.hpp"
#include "interpose/mpi/routines.hpp"

namespace perfint::interpose::mpi {

/// The wrapper that does no more than the routine needs.
Wrapper wrapper_for(Spelling spelling);

}  // namespace perfint::interpose::mpi
