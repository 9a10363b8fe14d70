# Neither needs a library. A Fortran module file suits only the compiler that made it, so the module ships as source.
add_library(perfint_headers INTERFACE)
target_include_directories(perfint_headers INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                                                     $<INSTALL_INTERFACE:include>)
install(FILES perfint.h perfint.f90 DESTINATION include)
