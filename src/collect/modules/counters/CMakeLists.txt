perfint_add_module(kokkos kokkos_tool.c)

perfint_add_module(measure measure_module.cpp measurement.cpp measured_threads.cpp)
target_include_directories(perfint_module_measure PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(perfint_module_measure PRIVATE perfint_counting)
target_link_options(perfint_module_measure PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(perfint_module_measure PROPERTIES CXX_VISIBILITY_PRESET hidden)

if(TARGET perfint_papi)
  perfint_add_module(papi papi_module.cpp)
  target_link_libraries(perfint_module_papi PRIVATE perfint_guest perfint_papi)
endif()
