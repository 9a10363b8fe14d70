# Programs with known answers. Those of tests/programs/AREA are built into the same path in the build tree, where the
# target AREA_programs makes them all.

enable_language(Fortran)
find_package(PkgConfig REQUIRED)
pkg_check_modules(openmpi REQUIRED IMPORTED_TARGET ompi-c)
pkg_check_modules(mpich REQUIRED IMPORTED_TARGET mpich)
set(perfint_test_mpis openmpi mpich)

# perfint_test_program(NAME [SHARED] SOURCES ... [OPTIONS ...] [LINK ...]) builds NAME, or NAME.so, as target AREA_NAME.
function(perfint_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg SHARED "" "SOURCES;OPTIONS;LINK")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME area)
  set(target ${area}_${name})
  if(arg_SHARED)
    add_library(${target} SHARED ${arg_SOURCES})
  else()
    add_executable(${target} ${arg_SOURCES})
  endif()
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} PREFIX "" UNITY_BUILD OFF Fortran_MODULE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name}.modules
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests/programs)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_compile_options(${target} PRIVATE -O2 -g ${arg_OPTIONS})
  target_link_libraries(${target} PRIVATE ${arg_LINK} ${CMAKE_DL_LIBS} pthread)
  if(NOT TARGET ${area}_programs)
    add_custom_target(${area}_programs)
  endif()
  add_dependencies(${area}_programs ${target})
endfunction()

# The same for a C program, as NAME.openmpi and NAME.mpich.
function(perfint_mpi_test_program name)
  foreach(mpi IN LISTS perfint_test_mpis)
    perfint_test_program(${name}.${mpi} ${ARGN} LINK PkgConfig::${mpi})
  endforeach()
endfunction()
