#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <string_view>

#include "interpose/loader/library.hpp"
#include "interpose/loader/slot.hpp"

namespace perfint::interpose {

/// A set of routines to intercept. Its functions run during a scan, which holds the dynamic linker's lock and the
/// collector's, before the library's constructors. So they call neither the library, nor dlopen, nor malloc.
struct Family {
  /// Asked about each function that a new shared library defines, if `may_be_wanted`, so it must refuse quickly.
  Binding (*bind)(const Library& library, std::string_view symbol);
  /// Optional. Told of every new library and of the program itself, with how many of its symbols `bind` got rebound.
  void (*loaded)(const Library& library, std::size_t rebound);
  /// Optional. Told that a module has gone; that is noticed only at the next scan.
  void (*unloaded)(std::uint32_t module);
};

extern const Family mpi_family;
extern const Family blas_family;
extern const Family marker_family;
extern const Family counter_family;
extern const Family gpu_family;

inline std::array<const Family*, 5> families() {
  return {&mpi_family, &blas_family, &marker_family, &counter_family, &gpu_family};
}

/// Most of a large program's symbols are C++ names, and only Caliper's among those are of interest.
inline bool may_be_wanted(const char* symbol) {
  if (symbol[0] != '_') return true;
  return symbol[1] == 'Z' && symbol[2] == 'N' && symbol[3] == '4' && std::strncmp(symbol + 4, "cali", 4) == 0;
}

}  // namespace perfint::interpose
