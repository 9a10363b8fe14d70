perfint_add_module(injection injection.cpp)
target_include_directories(perfint_module_injection PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(perfint_module_injection PRIVATE perfint_guest ${CMAKE_DL_LIBS})
add_dependencies(perfint_collect perfint_module_injection)

option(PERFINT_CUDA "Trace NVIDIA GPUs, where a CUDA toolkit with CUPTI is found" ON)
if(PERFINT_CUDA)
  # CMake's own search wants a working compiler or runtime, and this needs only headers and one library.
  set(places HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda)
  find_path(CUDA_INCLUDE_DIR cuda.h ${places} PATH_SUFFIXES include)
  find_path(CUPTI_INCLUDE_DIR cupti_range_profiler.h ${places} PATH_SUFFIXES include extras/CUPTI/include)
  find_library(CUPTI_LIBRARY cupti ${places} PATH_SUFFIXES lib64 lib extras/CUPTI/lib64)
endif()
if(NOT (PERFINT_CUDA AND CUDA_INCLUDE_DIR AND CUPTI_INCLUDE_DIR AND CUPTI_LIBRARY))
  message(STATUS "Building without CUPTI 12.6 or later: NVTX ranges and cuBLAS calls are seen, kernels and copies are not")
  return()
endif()

add_library(perfint_cupti_headers INTERFACE)
target_include_directories(perfint_cupti_headers SYSTEM INTERFACE ${CUPTI_INCLUDE_DIR} ${CUDA_INCLUDE_DIR})

add_library(perfint_gpu_tracing OBJECT activity.cpp metric_set.cpp range_counters.cpp)
set_target_properties(perfint_gpu_tracing PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_include_directories(perfint_gpu_tracing PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(perfint_gpu_tracing PUBLIC perfint_cupti_headers ${CUPTI_LIBRARY} pthread)

perfint_add_module(gpu gpu_module.cpp)
set_target_properties(perfint_module_gpu PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_link_libraries(perfint_module_gpu PRIVATE perfint_gpu_tracing)
