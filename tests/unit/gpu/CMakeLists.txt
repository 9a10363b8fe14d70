perfint_add_tests(gpu_unit perfint_groups $<TARGET_NAME_IF_EXISTS:perfint_gpu_tracing>)
if(TARGET perfint_gpu_tracing)
  target_compile_definitions(gpu_unit PRIVATE HAS_CUPTI)
endif()
