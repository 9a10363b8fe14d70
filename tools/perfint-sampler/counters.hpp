#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace perfint::sampler {

/// PAPI's events for the calling thread.
class Counters {
 public:
  /// Replaces the events. Each that cannot be counted beside those before it is dropped, as a fault of that line.
  void set(std::span<const std::string> events, std::size_t line);
  const std::vector<std::string>& events() const { return events_; }

  void start() const;
  std::vector<std::int64_t> stop() const;

 private:
  std::vector<std::string> events_;
  int event_set_ = -1;
};

}  // namespace perfint::sampler
