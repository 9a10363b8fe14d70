perfint_add_tests(blas_unit perfint_kernels)
target_compile_definitions(blas_unit PRIVATE
  SYSTEM_LIBRARIES="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}" SYSTEM_HEADERS="/usr/include/${CMAKE_LIBRARY_ARCHITECTURE}")
