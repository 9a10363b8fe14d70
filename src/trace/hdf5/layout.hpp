#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <string>

/// What the HDF5 reader and writer agree on.
namespace perfint::trace::hdf5 {

static_assert(std::endian::native == std::endian::little, "rows are copied to and from files as they stand");

inline constexpr const char* version_attribute = "format_version";

/// Only a merged file has this attribute, and a group for each process.
inline constexpr const char* processes_attribute = "processes";
inline std::string process_group(std::size_t index) { return "process-" + std::to_string(index); }

/// A large table is compressed, and read, in chunks of so many rows.
inline std::size_t rows_per_chunk(std::size_t row_bytes) { return std::max<std::size_t>(1, (2 << 20) / row_bytes); }

}  // namespace perfint::trace::hdf5
