perfint_add_tests(blas_unit perfint_kernels perfint_analyze perfint_trace_builder)
target_compile_definitions(blas_unit PRIVATE
  SYSTEM_LIBRARIES="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}" SYSTEM_HEADERS="/usr/include/${CMAKE_LIBRARY_ARCHITECTURE}")
