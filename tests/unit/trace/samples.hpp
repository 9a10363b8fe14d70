#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>

#include "trace/builder.hpp"
#include "trace/read.hpp"
#include "trace/schema.hpp"
#include "trace/write.hpp"

namespace perfint::trace::samples {

/// A folder of the test's own.
class Scratch {
 public:
  Scratch() {
    std::string pattern = std::filesystem::temp_directory_path() / "perfint-trace-XXXXXX";
    path_ = mkdtemp(pattern.data());
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { std::filesystem::remove_all(path_); }

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

  std::filesystem::path write(const std::string& name, std::string_view bytes) const {
    std::ofstream(path_ / name, std::ios::binary) << bytes;
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

inline std::string bytes_of(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

/// Every cell, with strings in place of their offsets, so that equal traces give equal results.
inline std::string contents(const Trace& trace) {
  std::string cells;
  for (const TableSchema& schema : table_schemas()) {
    cells += schema.name;
    const auto bytes = schema.bytes(trace);
    for (std::size_t row = 0; row < bytes.size(); row += schema.row_bytes) {
      for (const Column& column : schema.columns) {
        const auto* cell = reinterpret_cast<const char*>(&bytes[row + column.offset]);
        if (column.type != ColumnType::text) {
          cells.append(cell, column.bytes);
          continue;
        }
        Text text{};
        std::memcpy(&text, cell, sizeof text);
        cells.append(trace.text(text)).push_back('\0');
      }
    }
  }
  return cells;
}

inline Trace small_trace(std::int32_t rank = 0, std::int32_t ranks = 2) {
  return TraceBuilder(rank, ranks).spend("main;solve;MPI_Allreduce", 2'000'000'000).spend("main;solve", 1'000'000'000).trace();
}

/// The message with which the file is refused.
inline std::string refusal(const std::filesystem::path& path) {
  try {
    read_trace(path);
  } catch (const UserError& error) {
    return error.what();
  }
  return "it was read";
}

}  // namespace perfint::trace::samples
