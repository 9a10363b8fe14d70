#pragma once

#include <cstddef>
#include <filesystem>

#include "trace/descriptor.hpp"
#include "trace/trace.hpp"

namespace perfint::trace::journal {

/// Set to "1" in a trace whose journal has a bad record before its end, so that what follows is lost.
inline constexpr const char* damaged_fact = "journal_damaged";

/// Replays the whole records among the `bytes` that follow the magic, which has been read. Throws Damage or UserError.
Trace read_records(const std::filesystem::path& path, const Descriptor& file, std::size_t bytes);

}  // namespace perfint::trace::journal
