perfint_add_tests(markers_e2e)
add_dependencies(markers_e2e markers_programs perfint perfint_module_unwind perfint_module_kokkos perfint_program
                 perfint-pack perf-analyze)
