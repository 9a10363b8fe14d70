#pragma once

#include <string>
#include <vector>

#include "common/user_error.hpp"
#include "launcher.hpp"

namespace perfint::pheno {

/// The program, as it is to be run.
struct Subject {
  const Launcher& launcher;
  std::vector<std::string> command;
  std::size_t cores = 1;
  bool uses_markers = false;
};

/// The command line was right, but the program failed or the computer is another.
class CannotMeasure : public UserError {
  using UserError::UserError;
};

}  // namespace perfint::pheno
