cmake_minimum_required(VERSION 3.20)
project(perfint VERSION 0.1.0 DESCRIPTION "A profiler for MPI and BLAS programs" LANGUAGES C CXX ASM)

option(PERFINT_ANALYZER_ONLY "Build only perf-analyze and perfint-pack, which need no libunwind or PAPI" OFF)
option(PERFINT_TESTS "Build the tests and benchmarks" OFF)
option(PERFINT_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/conventions.cmake)

perfint_add_subdirectories(src/common src/kernels src/trace src/groups src/analyze)
perfint_add_subdirectories(tools/perf-analyze tools/perfint-pack)
if(NOT PERFINT_ANALYZER_ONLY)
  perfint_add_subdirectories(src/arch src/collect src/interpose include)
  perfint_add_subdirectories(tools/perfint tools/perfint-sampler tools/perfint-pheno)
endif()
perfint_add_subdirectories(share)

if(PERFINT_TESTS)
  enable_testing()
  perfint_add_subdirectories(tests bench)
endif()

include(cmake/packaging.cmake OPTIONAL)
