#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyze/render/render.hpp"
#include "analyze/reports/report.hpp"

namespace perfint::analyze {

struct Command {
  const Report* report = nullptr;
  std::vector<std::string> paths;
  Request request;
  RenderOptions rendering;
};

/// Nothing if it has answered --help or --version. Throws UserError.
std::optional<Command> parse_command_line(std::vector<std::string> words);

}  // namespace perfint::analyze
