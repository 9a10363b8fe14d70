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

  // The cache counts an entry's size in the file, a twentieth of its size in memory, and grows while it misses. Each
  // process of a merged file is visited once, so it would always miss.
  H5AC_cache_config_t cache{.version = H5AC__CURR_CACHE_CONFIG_VERSION};
  check(H5Pget_mdc_config(access, &cache));
  cache.initial_size = cache.min_size = cache.max_size = 256 << 10;
  check(H5Pset_mdc_config(access, &cache));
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
