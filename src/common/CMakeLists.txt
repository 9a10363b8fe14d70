find_package(fmt REQUIRED)

add_library(perfint_common INTERFACE)
target_include_directories(perfint_common INTERFACE ${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(perfint_common INTERFACE fmt::fmt)
set_target_properties(fmt::fmt PROPERTIES IMPORTED_GLOBAL ON)

configure_file(version.hpp.in ${PROJECT_BINARY_DIR}/generated/common/version.hpp)
target_include_directories(perfint_guest INTERFACE ${PROJECT_BINARY_DIR}/generated)
