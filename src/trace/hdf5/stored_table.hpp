#pragma once

#include <cstddef>
#include <span>

#include "trace/hdf5/handle.hpp"
#include "trace/hdf5/layout.hpp"

namespace perfint::trace::hdf5 {

/// The raw rows of a compound dataset, a block at a time. Throws Failure or Damage.
class StoredTable {
 public:
  StoredTable(hid_t group, const char* name, std::size_t row_limit);

  hid_t row_type() const { return type_; }
  std::size_t row_bytes() const { return row_bytes_; }
  std::size_t rows() const { return rows_; }
  std::size_t block_rows() const { return block_rows_; }

  struct Block {
    const std::byte* bytes;  ///< valid until the next block of any table is read
    Steps steps;
  };
  /// `first_row` is a multiple of `block_rows`.
  Block read_block(hsize_t first_row) const;

 private:
  void look_at_chunks();
  bool inflate_chunk(hsize_t first_row, std::span<std::byte> bytes) const;

  Handle dataset_;
  Handle type_;
  Handle space_;
  std::size_t row_bytes_ = 0;
  hsize_t rows_ = 0;
  hsize_t block_rows_ = 0;
  bool deflated_ = false;
  bool shuffled_ = false;
};

}  // namespace perfint::trace::hdf5
