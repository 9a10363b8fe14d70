perfint_add_tests(blas_e2e)
target_compile_definitions(blas_e2e PRIVATE SYSTEM_LIBRARIES="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}")
add_dependencies(blas_e2e blas_programs perfint perfint_module_unwind perfint-pack perf-analyze)
