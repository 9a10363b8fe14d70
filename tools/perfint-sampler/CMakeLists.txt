find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(PkgConfig REQUIRED)
pkg_check_modules(sampler_papi IMPORTED_TARGET papi)

perfint_sources(sources .)
add_executable(perfint-sampler ${sources})
target_link_libraries(perfint-sampler PRIVATE perfint_kernels perfint_render CLI11::CLI11 nlohmann_json::nlohmann_json
                                              OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
# Libraries find this xerbla_ before their own, which prints on stdout or ends the process.
target_link_options(perfint-sampler PRIVATE LINKER:--export-dynamic)
set_target_properties(perfint-sampler PROPERTIES CXX_VISIBILITY_PRESET hidden)
if(sampler_papi_FOUND)
  target_link_libraries(perfint-sampler PRIVATE PkgConfig::sampler_papi)
  target_compile_definitions(perfint-sampler PRIVATE PERFINT_HAS_PAPI)
endif()
install(TARGETS perfint-sampler RUNTIME DESTINATION bin)
