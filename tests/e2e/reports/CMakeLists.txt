perfint_add_tests(reports_e2e)
add_dependencies(reports_e2e perf-analyze perfint-pack perfint reports_programs)
