#pragma once

#include <cstdint>
#include <string_view>

/// NVTX's ranges that end by their id, on any thread. A region belongs to the thread that began it.
namespace perfint::collect {

/// Never 0 in a recorded process.
std::uint64_t start_range(std::string_view name) noexcept;
/// On another thread, it leaves word for the one that began it.
void end_range(std::uint64_t id) noexcept;

/// Ends those of the caller's ranges for which word has been left.
void end_ranges_left_by_others() noexcept;

}  // namespace perfint::collect
