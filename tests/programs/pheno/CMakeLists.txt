find_library(LIKWID_LIBRARY likwid REQUIRED)

set(jacobi ${PROJECT_SOURCE_DIR}/share/examples/jacobi/jacobi.c)
perfint_test_program(jacobi SOURCES ${jacobi} LINK perfint_headers m)
perfint_test_program(jacobi_likwid SOURCES ${jacobi} OPTIONS -DLIKWID_PERFMON LINK ${LIKWID_LIBRARY} m)
perfint_test_program(touch_pages SOURCES touch_pages.c LINK perfint_headers)
