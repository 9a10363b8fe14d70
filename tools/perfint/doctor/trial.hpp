#pragma once

namespace perfint::cli {

/// Whether this process is the doctor's trial program, which runs under the preload.
bool is_trial();

/// Computes for a moment, loads the machine's MPI and BLAS, and prints what became of them as JSON.
int act_as_trial();

}  // namespace perfint::cli
