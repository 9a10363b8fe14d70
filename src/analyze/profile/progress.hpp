#pragma once

#include <chrono>
#include <cstddef>

namespace perfint::analyze {

/// A line on standard error, if that is a terminal, once work has lasted half a second. It is wiped at the end.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(std::size_t done, std::size_t total);

 private:
  std::chrono::steady_clock::time_point next_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(500);
  bool shown_ = false;
};

}  // namespace perfint::analyze
