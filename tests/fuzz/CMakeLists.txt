# `run` builds these with libFuzzer. Here they are only compiled, so that they keep up with the code.
add_library(perfint_fuzz_targets OBJECT journal_fuzzer.cpp trace_fuzzer.cpp)
target_link_libraries(perfint_fuzz_targets PRIVATE perfint_common)
set_target_properties(perfint_fuzz_targets PROPERTIES UNITY_BUILD OFF)
