#include "trace/hdf5/stored_table.hpp"

#include <vector>

#include <fmt/core.h>

#include "trace/faults.hpp"
#include "trace/hdf5/deflate.hpp"

namespace perfint::trace::hdf5 {
namespace {

/// These bound the time and memory that a small file can ask for by being mostly compressed zeros.
constexpr std::size_t largest_table_bytes = std::size_t{1} << 30;
constexpr std::size_t largest_block_bytes = std::size_t{16} << 20;

#if H5_VERS_MAJOR >= 2
constexpr auto read_raw_chunk = H5Dread_chunk1;
#else
constexpr auto read_raw_chunk = H5Dread_chunk;
#endif

/// Buffers are kept from table to table, since clearing a new one takes about as long as filling it.
std::span<std::byte> room_in(std::vector<std::byte>& buffer, std::size_t bytes) {
  if (buffer.size() < bytes) buffer.resize(bytes);
  return std::span(buffer).first(bytes);
}

}  // namespace

StoredTable::StoredTable(hid_t group, const char* name, std::size_t row_limit)
    : dataset_(H5Dopen2(group, name, H5P_DEFAULT)), type_(H5Dget_type(dataset_)), space_(H5Dget_space(dataset_)) {
  if (H5Tget_class(type_) != H5T_COMPOUND || H5Sget_simple_extent_ndims(space_) != 1) {
    throw Damage(fmt::format("{} is not a table", name));
  }
  rows_ = check(H5Sget_simple_extent_npoints(space_));
  row_bytes_ = H5Tget_size(type_);
  const auto too_large = [&] { return Damage(fmt::format("table {} is impossibly large", name)); };
  if (rows_ > row_limit || row_bytes_ == 0 || row_bytes_ > largest_block_bytes ||
      rows_ * row_bytes_ > largest_table_bytes) {
    throw too_large();
  }
  block_rows_ = std::min<hsize_t>(rows_, rows_per_chunk(row_bytes_));
  if (rows_ * row_bytes_ > largest_compact_bytes) look_at_chunks();
  if (block_rows_ > largest_block_bytes / row_bytes_) throw too_large();
}

/// A file that h5repack or h5py has rewritten may have other filters, which are left to HDF5.
void StoredTable::look_at_chunks() {
  const Handle properties(H5Dget_create_plist(dataset_));
  if (H5Pget_layout(properties) != H5D_CHUNKED) return;
  if (H5Pget_chunk(properties, 1, &block_rows_) != 1 || block_rows_ == 0) throw Failure{};
  const auto filter = [&](unsigned index) {
    return H5Pget_filter2(properties, index, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
  };
  const int filters = H5Pget_nfilters(properties);
  shuffled_ = filters == 2 && filter(0) == H5Z_FILTER_SHUFFLE;
  deflated_ = filters == (shuffled_ ? 2 : 1) && filter(filters - 1) == H5Z_FILTER_DEFLATE;
}

/// False if the chunk was stored without a filter.
bool StoredTable::inflate_chunk(hsize_t first_row, std::span<std::byte> bytes) const {
  static std::vector<std::byte> buffer;
  hsize_t stream_bytes = 0;
  check(H5Dget_chunk_storage_size(dataset_, &first_row, &stream_bytes));
  if (stream_bytes == 0 || stream_bytes > 2 * largest_block_bytes) throw Failure{};
  const std::span<std::byte> stream = room_in(buffer, stream_bytes);
  std::uint32_t skipped_filters = 0;
  check(read_raw_chunk(dataset_, H5P_DEFAULT, &first_row, &skipped_filters, stream.data()));
  if (skipped_filters != 0) return false;
  if (!inflate_into(bytes, stream)) throw Failure{};
  return true;
}

StoredTable::Block StoredTable::read_block(hsize_t first_row) const {
  static std::vector<std::byte> buffer;
  const std::span<std::byte> bytes = room_in(buffer, block_rows_ * row_bytes_);
  if (deflated_ && inflate_chunk(first_row, bytes)) {
    return {bytes.data(), shuffled_ ? Steps::shuffled(block_rows_) : Steps::plain(row_bytes_)};
  }
  const hsize_t count = std::min(block_rows_, rows_ - first_row);
  if (count == rows_) {
    check(H5Dread(dataset_, type_, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()));
  } else {
    check(H5Sselect_hyperslab(space_, H5S_SELECT_SET, &first_row, nullptr, &count, nullptr));
    check(H5Dread(dataset_, type_, Handle(H5Screate_simple(1, &count, nullptr)), space_, H5P_DEFAULT, bytes.data()));
  }
  return {bytes.data(), Steps::plain(row_bytes_)};
}

}  // namespace perfint::trace::hdf5
