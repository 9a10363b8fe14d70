# Built as a guest, since the preload links it too.
perfint_sources(sources .)
add_library(perfint_kernels STATIC ${sources})
target_include_directories(perfint_kernels PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(perfint_kernels PRIVATE $<BUILD_INTERFACE:perfint_guest>)
