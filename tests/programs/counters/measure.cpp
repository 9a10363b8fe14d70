// Measures itself, and checks the answers. Without the preload it checks that the callable still runs.
#include <perfint.h>
#include <pthread.h>
#include <sched.h>

#include <cstring>

#include "pages.h"

namespace {

void* touch_700_pages(void* unused) {
  touch_pages(700);
  return unused;
}

int allowed_cpu_count() {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  return CPU_COUNT(&allowed);
}

/// Starting a thread makes a few faults of its own.
bool is_just_over(const double* count, double least) {
  return count != nullptr && *count >= least && *count < least + 100;
}

void check_threads_and_groups() {
  int runs = 0;
  const int cpus_before = allowed_cpu_count();
  const auto work = [&] {
    ++runs;
    CHECK(allowed_cpu_count() == 1);
    pthread_t thread{};
    CHECK(pthread_create(&thread, nullptr, touch_700_pages, nullptr) == 0);
    touch_pages(300);
    pthread_join(thread, nullptr);
  };
  const perfint::Measurement measured = perfint::measure("OS, BRANCH", work, {.pin = true, .print = true});
  CHECK(runs == 2 && measured.size() == 4 && *measured.error() == '\0' && allowed_cpu_count() == cpus_before);
  CHECK(is_just_over(measured.find("OS", "page-faults", 0), 300) &&
        is_just_over(measured.find("OS", "page-faults", 1), 700));
  CHECK(*measured.find("OS", "Page faults [1/s]") == *measured.find("OS", "page-faults") / measured.begin()->time_s);
  for (const perfint_result& result : measured) {
    CHECK(result.cpu >= 0 && (result.events[0].number == nullptr) == (*result.events[0].reason != '\0'));
  }
}

void check_mistakes() {
  CHECK(std::strstr(perfint::measure("page-fault", [] {}).error(), "did you mean page-faults?"));
  int runs = 0;
  try {
    perfint::measure("OS,CPI", [&] { throw ++runs; });
    CHECK(false);
  } catch (int thrown) {
    CHECK(thrown == 1 && runs == 1);
  }
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  int runs = 0;
  const perfint::Measurement first = perfint::measure("OS,CPI", [&] { ++runs; });
  if (first.size() == 0) {
    std::printf("%d run: %s\n", runs, first.error());
    return 0;
  }
  check_threads_and_groups();
  check_mistakes();
}
