find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Tests wait for the compiler far longer than they run.
set(CMAKE_CXX_FLAGS_RELEASE -O0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

perfint_sources(support_sources support)
add_library(perfint_test_support STATIC ${support_sources})
target_include_directories(perfint_test_support PUBLIC .)
target_link_libraries(perfint_test_support PUBLIC perfint_common GTest::gmock_main nlohmann_json::nlohmann_json)
target_compile_definitions(perfint_test_support PRIVATE
  BUILD_DIR="${PROJECT_BINARY_DIR}" SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# A GoogleTest program made of the sources in the current folder, linked to the given libraries.
function(perfint_add_tests name)
  perfint_sources(sources .)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE perfint_test_support ${ARGN})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 180 LABELS ${name})
endfunction()

include(programs/programs.cmake)
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt */*/CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
