if(NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${CMAKE_SYSTEM_PROCESSOR}.S)
  message(FATAL_ERROR "The preload runs on x86_64 and aarch64, not on ${CMAKE_SYSTEM_PROCESSOR}. "
                      "-DPERFINT_ANALYZER_ONLY=ON builds the analyzer alone.")
endif()
add_library(perfint_arch STATIC ${CMAKE_SYSTEM_PROCESSOR}.S)
target_link_libraries(perfint_arch PRIVATE perfint_guest)

# Intel's Skylake and Cascade Lake do not cache the decoding of a jump that touches a 32-byte boundary. Padding takes
# up to a fifth off a wrapper's cost there.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-Wa,-mbranches-within-32B-boundaries PERFINT_PADS_BRANCHES)
if(PERFINT_PADS_BRANCHES)
  target_compile_options(perfint_guest INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-Wa,-mbranches-within-32B-boundaries>")
endif()
