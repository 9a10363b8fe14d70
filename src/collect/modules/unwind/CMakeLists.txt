find_package(PkgConfig REQUIRED)
pkg_check_modules(libunwind REQUIRED IMPORTED_TARGET libunwind-generic)

perfint_add_module(unwind frame_rule_finder.cpp)
target_link_libraries(perfint_module_unwind PRIVATE perfint_guest PkgConfig::libunwind)
