if(NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${CMAKE_SYSTEM_PROCESSOR}.S)
  message(FATAL_ERROR "The preload runs on x86_64 and aarch64, not on ${CMAKE_SYSTEM_PROCESSOR}. "
                      "-DPERFINT_ANALYZER_ONLY=ON builds the analyzer alone.")
endif()
add_library(perfint_arch STATIC ${CMAKE_SYSTEM_PROCESSOR}.S)
target_link_libraries(perfint_arch PRIVATE perfint_guest)
