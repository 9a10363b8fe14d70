#include "trace/hdf5/handle.hpp"

#include <cstdlib>

namespace perfint::trace::hdf5 {
namespace {

void set_library_up() {
  // Locks fail on NFS, Lustre and DVS, and a trace never changes once it has its name. Unlike H5Pset_file_locking,
  // the variable works in every release, and it would override that call anyway.
  setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1);
  H5dont_atexit();  // its clean-up crashes after a failed write
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  H5PLset_loading_state(0);
}

hid_t make_file_access(Buffering buffering) {
  const hid_t access = check(H5Pcreate(H5P_FILE_ACCESS));
  // From the 1.10 format on, all metadata has checksums.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110));
  constexpr std::size_t increment_bytes = 64 << 10;
  check(buffering == Buffering::whole_file ? H5Pset_fapl_core(access, increment_bytes, true)
                                           : H5Pset_fapl_sec2(access));
  return access;
}

}  // namespace

hid_t file_access(Buffering buffering) {
  static const auto lists = [] {
    set_library_up();
    return std::pair(make_file_access(Buffering::whole_file), make_file_access(Buffering::none));
  }();
  return buffering == Buffering::whole_file ? lists.first : lists.second;
}

}  // namespace perfint::trace::hdf5
