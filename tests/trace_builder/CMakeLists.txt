# Made-up traces with known answers. A test of a report links to this and to perfint_analyze.
add_library(perfint_trace_builder STATIC trace_builder.cpp)
target_link_libraries(perfint_trace_builder PUBLIC perfint_analyze)
target_include_directories(perfint_trace_builder PUBLIC ..)
