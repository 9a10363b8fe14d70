#include "trace/faults.hpp"

#include <cstring>

#include <fmt/core.h>

#include "trace/tables.hpp"

namespace perfint::trace {

UserError unreadable(const std::filesystem::path& path, int error_number) {
  return UserError(fmt::format("cannot read {}: {}", path.string(), std::strerror(error_number)));
}

UserError unwritable(const std::filesystem::path& path, int error_number) {
  return UserError(fmt::format("cannot write {}: {}", path.string(), std::strerror(error_number)));
}

UserError not_a_trace(const std::filesystem::path& path, std::string_view why) {
  return UserError(fmt::format("{} is not a perfint trace: {}", path.string(), why),
                   "give a run's folder in perfint-out, or the .h5 or .journal files in one");
}

UserError damaged(const std::filesystem::path& path, std::string_view how) {
  return UserError(fmt::format("{} is damaged: {}", path.string(), how),
                   "if it is a copy, copy it again; otherwise record the run again");
}

void check_format_version(const std::filesystem::path& path, std::uint64_t version) {
  if (version == 0) throw damaged(path, "its format version is 0");
  if (version > format_version) {
    throw UserError(
        fmt::format("{} has trace format {}, but this perfint reads up to {}", path.string(), version, format_version),
        "use the perf-analyze installed with the perfint that recorded this run");
  }
}

}  // namespace perfint::trace
