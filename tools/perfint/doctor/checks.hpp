#pragma once

#include <string>
#include <vector>

/// What `perfint doctor` finds out, by trying each part where it can.
namespace perfint::cli {

enum class Health {
  works,
  limited,
  absent,  ///< the machine does not have it, which is no fault
  broken,
};

struct Diagnosis {
  std::string part;
  Health health = Health::works;
  std::string finding;
  std::string remedy;  ///< empty only if it works
};

/// Recording, sampling, MPI and BLAS, from a trial run under the preload.
std::vector<Diagnosis> check_by_trial();
Diagnosis check_library_path();
Diagnosis check_output_folder();
Diagnosis check_counters();
Diagnosis check_gpu();

}  // namespace perfint::cli
