perfint_add_tests(mpi_e2e_tests)
target_include_directories(mpi_e2e_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
add_dependencies(mpi_e2e_tests perfint perfint_module_unwind perfint-pack perf-analyze mpi_programs)
