perfint_add_tests(install_tests)
target_compile_definitions(install_tests PRIVATE CMAKE_COMMAND="${CMAKE_COMMAND}")
