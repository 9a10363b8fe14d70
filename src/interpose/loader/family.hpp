#pragma once

#include <cstddef>
#include <string_view>

#include "interpose/loader/library.hpp"
#include "interpose/loader/slot.hpp"

namespace perfint::interpose {

/// A set of routines to intercept. Its functions run during a scan, which holds the dynamic linker's lock and the
/// collector's, before the library's constructors. So they call neither the library, nor dlopen, nor malloc.
struct Family {
  /// Asked about each function that a new shared library defines, C++ names included, so it must refuse quickly.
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
extern const Family cublas_family;

}  // namespace perfint::interpose
