#include "collect/modules/gpu/metric_set.hpp"

namespace perfint::collect {

void require(CUptiResult result) {
  switch (result) {
    case CUPTI_SUCCESS:
      return;
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
      throw CountingFailed{trace::CounterProblem::gpu_not_permitted};
    case CUPTI_ERROR_HARDWARE_BUSY:
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
      throw CountingFailed{trace::CounterProblem::gpu_busy};
    default:
      throw CountingFailed{trace::CounterProblem::gpu_unsupported};
  }
}

void MetricSet::Deinitialize::operator()(CUpti_Profiler_Host_Object* object) const {
  CUpti_Profiler_Host_Deinitialize_Params end{.structSize = CUpti_Profiler_Host_Deinitialize_Params_STRUCT_SIZE,
                                              .pHostObject = object};
  cuptiProfilerHostDeinitialize(&end);
}

MetricSet::MetricSet(const char* chip, std::span<const char* const> names, const std::uint8_t* availability) {
  CUpti_Profiler_Host_Initialize_Params start{.structSize = CUpti_Profiler_Host_Initialize_Params_STRUCT_SIZE,
                                              .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
                                              .pChipName = chip,
                                              .pCounterAvailabilityImage = availability};
  require(cuptiProfilerHostInitialize(&start));
  object_.reset(start.pHostObject);

  CUpti_Profiler_Host_ConfigAddMetrics_Params add{.structSize = CUpti_Profiler_Host_ConfigAddMetrics_Params_STRUCT_SIZE,
                                                  .pHostObject = object_.get(),
                                                  .ppMetricNames = const_cast<const char**>(names.data()),
                                                  .numMetrics = names.size()};
  if (cuptiProfilerHostConfigAddMetrics(&add) != CUPTI_SUCCESS)
    throw CountingFailed{trace::CounterProblem::gpu_unknown_metric};

  CUpti_Profiler_Host_GetConfigImageSize_Params size{
      .structSize = CUpti_Profiler_Host_GetConfigImageSize_Params_STRUCT_SIZE, .pHostObject = object_.get()};
  require(cuptiProfilerHostGetConfigImageSize(&size));
  configuration_.resize(size.configImageSize);
  CUpti_Profiler_Host_GetConfigImage_Params image{.structSize = CUpti_Profiler_Host_GetConfigImage_Params_STRUCT_SIZE,
                                                  .pHostObject = object_.get(),
                                                  .configImageSize = configuration_.size(),
                                                  .pConfigImage = configuration_.data()};
  require(cuptiProfilerHostGetConfigImage(&image));

  CUpti_Profiler_Host_GetNumOfPasses_Params passes{.structSize = CUpti_Profiler_Host_GetNumOfPasses_Params_STRUCT_SIZE,
                                                   .configImageSize = configuration_.size(),
                                                   .pConfigImage = configuration_.data()};
  require(cuptiProfilerHostGetNumOfPasses(&passes));
  if (passes.numOfPasses > 1) throw CountingFailed{trace::CounterProblem::gpu_several_passes};
}

std::vector<double> MetricSet::evaluate(std::span<const char* const> names,
                                        std::span<const std::uint8_t> counted) const {
  std::vector<double> values(names.size());
  CUpti_Profiler_Host_EvaluateToGpuValues_Params evaluation{
      .structSize = CUpti_Profiler_Host_EvaluateToGpuValues_Params_STRUCT_SIZE,
      .pHostObject = object_.get(),
      .pCounterDataImage = counted.data(),
      .counterDataImageSize = counted.size(),
      .rangeIndex = 0,
      .ppMetricNames = const_cast<const char**>(names.data()),
      .numMetrics = names.size(),
      .pMetricValues = values.data()};
  require(cuptiProfilerHostEvaluateToGpuValues(&evaluation));
  return values;
}

}  // namespace perfint::collect
