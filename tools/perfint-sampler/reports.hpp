#pragma once

#include <string>
#include <vector>

#include "analyze/render/document.hpp"
#include "script.hpp"

namespace perfint::sampler {

/// What a script gave on one library.
struct Results {
  std::string library;
  std::vector<Measurement> measurements;
  Recording recording;
};

/// The table `samples`; for a replay or for several libraries, the table `libraries` comes before it.
analyze::Document results_document(const std::vector<Results>& results);

}  // namespace perfint::sampler
