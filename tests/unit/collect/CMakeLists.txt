perfint_add_tests(collect_tests perfint_collect perfint_trace perfint_kernels)
target_sources(collect_tests PRIVATE ${PROJECT_SOURCE_DIR}/src/interpose/loader/slots.cpp)  # the stubs point at them
