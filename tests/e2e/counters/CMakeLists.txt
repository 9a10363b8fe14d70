perfint_add_tests(counters_e2e)
add_dependencies(counters_e2e counters_programs perfint perfint_module_unwind perfint_module_measure perfint_program
                 perfint-pack perf-analyze)
if(TARGET perfint_papi)
  add_dependencies(counters_e2e perfint_module_papi)
  target_compile_definitions(counters_e2e PRIVATE HAS_PAPI)
endif()
