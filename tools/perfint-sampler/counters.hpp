#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace perfint::sampler {

/// In place of a count that was not measured.
inline constexpr std::int64_t no_count = -1;

/// Events of the calling thread, by PAPI's names or the kernel's.
class Counters {
 public:
  Counters();
  ~Counters();

  /// Replaces the events. Each that cannot be counted beside those before it is dropped, as a fault of that line.
  void set(std::span<const std::string> events, std::size_t line);
  const std::vector<std::string>& events() const { return events_; }

  void start() const;
  std::vector<std::int64_t> stop() const;

 private:
  struct Meter;

  std::vector<std::string> events_;
  std::unique_ptr<Meter> meter_;
};

}  // namespace perfint::sampler
