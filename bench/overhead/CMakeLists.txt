find_package(PkgConfig REQUIRED)
pkg_check_modules(bench_mpi REQUIRED IMPORTED_TARGET ompi-c)

add_executable(call_costs call_costs.c)
set_target_properties(call_costs PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench UNITY_BUILD OFF)
target_include_directories(call_costs PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_options(call_costs PRIVATE -O2)
target_link_libraries(call_costs PRIVATE PkgConfig::bench_mpi blas pthread ${CMAKE_DL_LIBS})
