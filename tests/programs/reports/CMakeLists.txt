perfint_test_program(phases.gcc SOURCES phases.cpp OPTIONS -fPIE LINK -pie -Wl,--build-id)
perfint_test_program(phases.fixed SOURCES phases.cpp OPTIONS -fno-PIE LINK -no-pie -Wl,--build-id)
perfint_test_program(chain SOURCES chain.f90 OPTIONS -fno-inline -fno-optimize-sibling-calls -fomit-frame-pointer)
perfint_test_program(uneven SOURCES uneven.c OPTIONS -fopenmp LINK -fopenmp)

find_program(PERFINT_CLANG NAMES clang++-19 clang++ REQUIRED)
add_custom_command(OUTPUT phases.clang DEPENDS phases.cpp ../check.h
  COMMAND ${PERFINT_CLANG} -O2 -g -I${CMAKE_CURRENT_SOURCE_DIR}/.. ${CMAKE_CURRENT_SOURCE_DIR}/phases.cpp -o phases.clang)
add_custom_target(reports_clang ALL DEPENDS phases.clang)
add_dependencies(reports_programs reports_clang)
