#pragma once

#include <cstdint>
#include <string_view>

namespace perfint::analyze {

enum class LibraryKind : std::uint8_t { other, c_library, openmp, blas, mpi };

/// By its soname or the name of its file.
LibraryKind library_kind(std::string_view name);

}  // namespace perfint::analyze
