perfint_add_tests(structure_tests)
target_compile_definitions(structure_tests PRIVATE SIGSAFE_ARCHIVE="$<TARGET_FILE:perfint_sigsafe>")
