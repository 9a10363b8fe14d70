perfint_add_tests(gpu_e2e)
add_dependencies(gpu_e2e gpu_programs perfint perfint_program perfint-pack perf-analyze perfint_module_unwind
                 perfint_module_injection perfint_module_measure)
if(TARGET perfint_module_gpu)
  add_dependencies(gpu_e2e perfint_module_gpu)
endif()

if(TARGET gpu_on_device)
  # nvidia-smi fails where there is no GPU, so that skipped checks cannot pass for done.
  add_custom_target(check-gpu COMMAND nvidia-smi -L COMMAND gpu_e2e --gtest_filter=GpuDevice.* USES_TERMINAL VERBATIM)
  add_dependencies(check-gpu gpu_on_device)
endif()
