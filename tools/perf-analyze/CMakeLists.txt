find_package(CLI11 REQUIRED)

perfint_sources(sources .)
add_executable(perf-analyze ${sources})
target_link_libraries(perf-analyze PRIVATE perfint_analyze CLI11::CLI11)
install(TARGETS perf-analyze RUNTIME DESTINATION bin)
