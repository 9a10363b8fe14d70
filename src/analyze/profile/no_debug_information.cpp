// Stands in until analyze/symbols has sources of its own.
#include "analyze/symbols/source_frames.hpp"

namespace perfint::analyze {
struct ModuleSource::State {};
ModuleSource::ModuleSource(const std::string&, const std::string&) {}
ModuleSource::~ModuleSource() = default;
ModuleSource::Status ModuleSource::status() const { return Status::no_debug_information; }
std::string ModuleSource::note() const { return "this build cannot read debug information"; }
const std::vector<InlinedFrame>& ModuleSource::frames_at(std::uint64_t) {
  static const std::vector<InlinedFrame> none;
  return none;
}
ModuleSource& SourceLibrary::module(std::string_view, std::string_view) {
  static ModuleSource none("", "");
  return none;
}
}  // namespace perfint::analyze
