#pragma once

#include "trace/hdf5/handle.hpp"
#include "trace/trace.hpp"

namespace perfint::trace::hdf5 {

/// Writes each table that has rows as a compound dataset in the group. Throws Failure.
void write_tables(const Trace& trace, hid_t group);

}  // namespace perfint::trace::hdf5
