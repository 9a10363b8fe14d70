perfint_sources(sources .)
add_executable(generate-run ${sources})
target_link_libraries(generate-run PRIVATE perfint_trace)
set_target_properties(generate-run PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
