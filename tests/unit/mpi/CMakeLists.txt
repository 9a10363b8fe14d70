perfint_add_tests(mpi_tests perfint_analyze perfint_trace_builder)
target_sources(mpi_tests PRIVATE ${PROJECT_SOURCE_DIR}/src/interpose/mpi/requests.cpp)
