#pragma once

#include <optional>
#include <string>

#include "kernel.hpp"

namespace perfint::sampler {

/// Tmemset, Ttrmemset, Tgerand, Tporand, Treadfile and Twritefile. Each has one matrix, m by n or else n by n.
std::optional<Kernel> find_utility(const std::string& name, bool has_wide_integers);

}  // namespace perfint::sampler
