find_package(ZLIB REQUIRED)
perfint_add_tests(export_tests perfint_trace_builder perfint_analyze ZLIB::ZLIB)
