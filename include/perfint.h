/* Marks regions for perfint, and measures a function with its counters. For C99 and C++11 or later.
 *
 *   perfint_region_begin("solve");  ...  perfint_region_end("solve");
 *
 * There is no library to link. Without the preload a marker does nothing, at the cost of a test and a branch. */
#ifndef PERFINT_H
#define PERFINT_H

#include <stddef.h>

#ifdef __cplusplus
#include <cstdio>
#include <exception>
#include <memory>
#include <string>
#include <vector>
extern "C" {
#endif

typedef struct perfint_value {
  const char* name;
  const double* number; /* null if it could not be counted */
  int is_estimate;      /* nonzero if its counters took turns with others, and it is scaled up */
  const char* reason;   /* why there is no number, and the remedy; else empty */
} perfint_value;

/* What one thread did during the call for one group. */
typedef struct perfint_result {
  const char* group;
  size_t thread; /* 0 is the caller; the others follow in the order of their start */
  int cpu;       /* that it was pinned to, or -1 */
  double time_s; /* of the call, so the same for every thread */
  size_t event_count;
  const perfint_value* events;
  size_t metric_count;
  const perfint_value* metrics;
} perfint_result;

typedef struct perfint_measurement {
  size_t result_count;
  const perfint_result* results; /* by group, then by thread */
  const char* table;             /* the same as text, for people */
  const char* error;             /* what went wrong, or empty */
} perfint_measurement;

typedef struct perfint_measure_options {
  int pin; /* nonzero pins thread i to cpus[i] or, with no cpus, to the i-th CPU allowed; undone afterwards */
  size_t cpu_count;
  const int* cpus;
} perfint_measure_options;

/* What the preload offers. Other languages can look up these functions by name, with perfint_ in front. */
struct perfint_functions {
  void (*region_begin)(const char* name);
  void (*region_end)(const char* name);
  void (*region_begin_n)(const char* name, size_t length);
  void (*region_end_n)(const char* name, size_t length);
  perfint_measurement* (*measure)(const char* groups, void (*function)(void*), void* argument,
                                  const perfint_measure_options* options);
  void (*measurement_free)(perfint_measurement* measurement);
  const void* gpu; /* for perfint's own modules */
};

#ifndef PERFINT_BUILDING_PRELOAD

/* Some linkers settle an undefined weak symbol for good, and before glibc 2.34 dlsym needs a library. One of the two
 * ways is open to nearly every program. */
static const struct perfint_functions* perfint_weak_interface_(void) __attribute__((weakref("perfint_interface")));
static void* perfint_weak_dlsym_(void*, const char*) __attribute__((weakref("dlsym")));
static char* perfint_weak_dlerror_(void) __attribute__((weakref("dlerror")));

static __attribute__((noinline, unused)) const struct perfint_functions* perfint_look_up_(void) {
  static const struct perfint_functions none = {0, 0, 0, 0, 0, 0, 0}; /* NOLINT(modernize-use-nullptr): C too */
  const struct perfint_functions* (*entry)(void) = perfint_weak_interface_;
  if (!entry && perfint_weak_dlsym_ && perfint_weak_dlerror_) {
    void* found = perfint_weak_dlsym_(NULL, "perfint_interface"); /* NOLINT(modernize-use-nullptr) */
    if (!found) perfint_weak_dlerror_();
    __builtin_memcpy((void*)&entry, (void*)&found, sizeof found);
  }
  return entry ? entry() : &none;
}

static __inline__ const struct perfint_functions* perfint_functions_(void) {
  static const struct perfint_functions* known;
  const struct perfint_functions* functions = __atomic_load_n(&known, __ATOMIC_RELAXED);
  if (!functions) __atomic_store_n(&known, functions = perfint_look_up_(), __ATOMIC_RELAXED);
  return functions;
}

/* A region is ended on the thread that began it. Regions may nest, overlap and recur. The name is copied. */
static __inline__ void perfint_region_begin(const char* name) {
  const struct perfint_functions* functions = perfint_functions_();
  if (functions->region_begin) functions->region_begin(name);
}

static __inline__ void perfint_region_end(const char* name) {
  const struct perfint_functions* functions = perfint_functions_();
  if (functions->region_end) functions->region_end(name);
}

/* Calls the function once for each of the groups, which are separated by commas, and counts on every thread of the
 * process. The options may be null. Without the preload it calls the function once, and returns null. */
static __inline__ perfint_measurement* perfint_measure(const char* groups, void (*function)(void*), void* argument,
                                                       const perfint_measure_options* options) {
  const struct perfint_functions* functions = perfint_functions_();
  if (functions->measure) return functions->measure(groups, function, argument, options);
  function(argument);
  return NULL; /* NOLINT(modernize-use-nullptr) */
}

static __inline__ void perfint_measurement_free(perfint_measurement* measurement) {
  if (measurement) perfint_functions_()->measurement_free(measurement);
}

#ifdef __cplusplus
} /* extern "C" */

namespace perfint {

/* Marks the rest of a scope:  const perfint::ScopedRegion region("solve");  */
class ScopedRegion {
 public:
  /* The name must outlive this, as a literal does. */
  explicit ScopedRegion(const char* name) : name_(name) { perfint_region_begin(name_); }
  explicit ScopedRegion(const std::string& name) : copy_(name), name_(copy_.c_str()) { perfint_region_begin(name_); }
  ScopedRegion(const ScopedRegion&) = delete;
  ScopedRegion& operator=(const ScopedRegion&) = delete;
  ~ScopedRegion() { perfint_region_end(name_); }

 private:
  std::string copy_;
  const char* name_;
};

struct MeasureOptions {
  bool pin = false;
  std::vector<int> cpus; /* pins thread i to cpus[i] */
  bool print = false;    /* prints the table on stdout */
};

/* A range of perfint_result. */
class Measurement {
 public:
  explicit Measurement(perfint_measurement* measured) : measured_(measured, perfint_measurement_free) {}

  const perfint_result* begin() const { return measured_ ? measured_->results : nullptr; }
  const perfint_result* end() const { return begin() + size(); }
  size_t size() const { return measured_ ? measured_->result_count : 0; }
  const char* table() const { return measured_ ? measured_->table : ""; }
  const char* error() const { return measured_ ? measured_->error : "the program does not run under perfint"; }

  /* An event or a metric by its name. Null if there is none, or it could not be counted. */
  const double* find(const std::string& group, const std::string& name, size_t thread = 0) const {
    for (const perfint_result& result : *this) {
      if (result.group != group || result.thread != thread) continue;
      for (size_t index = 0; index < result.event_count + result.metric_count; ++index) {
        const bool is_event = index < result.event_count;
        const perfint_value& value = is_event ? result.events[index] : result.metrics[index - result.event_count];
        if (value.name == name) return value.number;
      }
    }
    return nullptr;
  }

 private:
  std::shared_ptr<perfint_measurement> measured_;
};

/* Runs the callable once for each group. If it throws, it is not run again, and the exception passes to the caller. */
template <class Callable>
Measurement measure(const std::string& groups, Callable&& callable, const MeasureOptions& options = MeasureOptions()) {
  struct Call {
    Callable& callable;
    std::exception_ptr thrown;
    static void run(void* argument) {
      Call& call = *static_cast<Call*>(argument);
#ifdef __cpp_exceptions
      try {
        if (!call.thrown) call.callable();
      } catch (...) {
        call.thrown = std::current_exception();
      }
#else
      call.callable();
#endif
    }
  } call = {callable, nullptr};
  const perfint_measure_options c_options = {options.pin || !options.cpus.empty(), options.cpus.size(),
                                             options.cpus.data()};
  Measurement measurement(perfint_measure(groups.c_str(), Call::run, &call, &c_options));
  if (call.thrown) std::rethrow_exception(call.thrown);
  if (options.print) std::fputs(measurement.table(), stdout);
  return measurement;
}

} /* namespace perfint */
#endif /* __cplusplus */

#elif defined(__cplusplus)
} /* extern "C" */
#endif /* PERFINT_BUILDING_PRELOAD */

#endif /* PERFINT_H */
