find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(analyze_libdw REQUIRED IMPORTED_TARGET GLOBAL libdw)

add_subdirectory(render)

# An object library, because nothing refers to a report: each registers itself.
perfint_sources(sources .)
list(FILTER sources EXCLUDE REGEX "src/analyze/(\\./)?render/")
add_library(perfint_analyze OBJECT ${sources})
target_link_libraries(perfint_analyze
  PUBLIC perfint_render perfint_trace perfint_kernels perfint_groups
  PRIVATE PkgConfig::analyze_libdw ZLIB::ZLIB nlohmann_json::nlohmann_json)
