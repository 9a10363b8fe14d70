perfint_add_tests(sampler_e2e)
target_compile_definitions(sampler_e2e PRIVATE SYSTEM_LIBRARIES="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}")
add_dependencies(sampler_e2e perfint-sampler blas_programs perfint perfint_module_unwind perfint-pack perf-analyze)
