#include "trace/hdf5/read_table.hpp"

#include <cstring>
#include <memory>
#include <vector>

#include <fmt/core.h>

#include "trace/faults.hpp"
#include "trace/hdf5/layout.hpp"

namespace perfint::trace::hdf5 {
namespace {

/// Bounds the time and memory that a small file can ask for by being mostly compressed zeros.
constexpr std::size_t largest_table_bytes = std::size_t{1} << 30;
constexpr std::size_t widest_row_bytes = std::size_t{4} << 20;
constexpr std::size_t most_string_bytes = std::size_t{256} << 20;

/// Where the file's rows hold one of our columns.
struct StoredColumn {
  const Column* column;
  std::size_t offset;
  std::size_t bytes;
};

bool suits(const Column& column, hid_t member) {
  const H5T_class_t type_class = H5Tget_class(member);
  if (column.type == ColumnType::text) return type_class == H5T_STRING && H5Tis_variable_str(member) == 0;
  return type_class == (column.type == ColumnType::f64 ? H5T_FLOAT : H5T_INTEGER) &&
         H5Tget_size(member) == column.bytes && H5Tget_order(member) == H5T_ORDER_LE;
}

std::vector<StoredColumn> match_columns(const TableSchema& schema, hid_t type, std::size_t row_bytes) {
  std::vector<StoredColumn> matched;
  for (const Column& column : schema.columns) {
    const int index = H5Tget_member_index(type, column.name);
    if (index < 0) continue;
    const Handle member(H5Tget_member_type(type, index));
    const StoredColumn stored{&column, H5Tget_member_offset(type, index), H5Tget_size(member)};
    if (!suits(column, member) || stored.offset > row_bytes || stored.bytes > row_bytes - stored.offset) {
      throw Damage(fmt::format("column {} of table {} has the wrong type", column.name, schema.name));
    }
    matched.push_back(stored);
  }
  return matched;
}

template <std::size_t Bytes>
void copy_cells(const std::byte* from, std::size_t from_step, std::byte* to, std::size_t to_step, std::size_t rows) {
  for (; rows > 0; --rows, from += from_step, to += to_step) std::memcpy(to, from, Bytes);
}

void decode_column(const StoredColumn& stored, const std::byte* from, std::size_t from_step, std::byte* to,
                   std::size_t to_step, std::size_t rows, TextPool& texts) {
  from += stored.offset;
  to += stored.column->offset;
  if (stored.column->type == ColumnType::text) {
    for (; rows > 0; --rows, from += from_step, to += to_step) {
      const auto* letters = reinterpret_cast<const char*>(from);
      if (*letters == '\0') continue;
      const Text text = texts.add({letters, strnlen(letters, stored.bytes)});
      std::memcpy(to, &text, sizeof text);
    }
    return;
  }
  switch (stored.bytes) {
    case 1: return copy_cells<1>(from, from_step, to, to_step, rows);
    case 2: return copy_cells<2>(from, from_step, to, to_step, rows);
    case 4: return copy_cells<4>(from, from_step, to, to_step, rows);
    default: return copy_cells<8>(from, from_step, to, to_step, rows);
  }
}

}  // namespace

void read_table(hid_t group, const TableSchema& schema, Trace& trace, TextPool& texts) {
  if (check(H5Lexists(group, schema.name, H5P_DEFAULT)) == 0) return;
  const Handle dataset(H5Dopen2(group, schema.name, H5P_DEFAULT));
  const Handle type(H5Dget_type(dataset));
  const Handle space(H5Dget_space(dataset));
  if (H5Tget_class(type) != H5T_COMPOUND || H5Sget_simple_extent_ndims(space) != 1) {
    throw Damage(fmt::format("{} is not a table", schema.name));
  }
  const auto rows = static_cast<hsize_t>(check(H5Sget_simple_extent_npoints(space)));
  const std::size_t row_bytes = H5Tget_size(type);
  const auto too_large = [&] { return Damage(fmt::format("table {} is impossibly large", schema.name)); };
  if (rows > schema.row_limit() || row_bytes == 0 || row_bytes > widest_row_bytes ||
      rows * row_bytes > largest_table_bytes) {
    throw too_large();
  }

  const std::vector<StoredColumn> columns = match_columns(schema, type, row_bytes);
  std::byte* const table = schema.resize(trace, rows).data();
  const hsize_t chunk_rows = std::min<hsize_t>(rows, rows_per_chunk(row_bytes));
  std::vector<std::byte> chunk(chunk_rows * row_bytes);
  for (hsize_t first = 0; first < rows; first += chunk_rows) {
    const hsize_t count = std::min(chunk_rows, rows - first);
    if (count == rows) {
      check(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, chunk.data()));
    } else {
      check(H5Sselect_hyperslab(space, H5S_SELECT_SET, &first, nullptr, &count, nullptr));
      check(H5Dread(dataset, type, Handle(H5Screate_simple(1, &count, nullptr)), space, H5P_DEFAULT, chunk.data()));
    }
    for (const StoredColumn& column : columns) {
      decode_column(column, chunk.data(), row_bytes, table + first * schema.row_bytes, schema.row_bytes, count, texts);
    }
    if (trace.strings().size() > most_string_bytes) throw too_large();
  }
}

}  // namespace perfint::trace::hdf5
