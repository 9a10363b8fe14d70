find_package(HDF5 1.10.3 REQUIRED COMPONENTS C)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(elfutils REQUIRED IMPORTED_TARGET GLOBAL libdw libelf)

# A shared HDF5 loads curl, OpenSSL and some thirty more libraries for its S3 driver, which would be most of the time
# that perfint-pack adds to each rank's exit. Its archive needs none of them.
set(hdf5_libraries ${HDF5_C_LIBRARIES})
list(TRANSFORM hdf5_libraries REPLACE "(libhdf5[^/]*)\\.so$" "\\1.a")
include(CheckCSourceCompiles)
set(CMAKE_REQUIRED_INCLUDES ${HDF5_C_INCLUDE_DIRS})
set(CMAKE_REQUIRED_LIBRARIES ${hdf5_libraries})
check_c_source_compiles("#include <hdf5.h>\nint main(void) { return H5open(); }" PERFINT_STATIC_HDF5)
if(NOT PERFINT_STATIC_HDF5)
  set(hdf5_libraries ${HDF5_C_LIBRARIES})
endif()

perfint_sources(sources .)
add_library(perfint_trace STATIC ${sources})
target_include_directories(perfint_trace SYSTEM PRIVATE ${HDF5_C_INCLUDE_DIRS})
target_link_libraries(perfint_trace PUBLIC perfint_common PkgConfig::elfutils PRIVATE ${hdf5_libraries} ZLIB::ZLIB)

pkg_check_modules(libdeflate IMPORTED_TARGET GLOBAL libdeflate)
if(libdeflate_FOUND)
  target_compile_definitions(perfint_trace PRIVATE PERFINT_LIBDEFLATE)
  target_link_libraries(perfint_trace PRIVATE PkgConfig::libdeflate)
endif()
target_link_options(perfint_trace INTERFACE LINKER:--as-needed)
