#pragma once

#include <cstddef>
#include <span>
#include <utility>

namespace perfint::trace {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  /// Does not wait, as a plain open would, if the path is a FIFO.
  static Descriptor for_reading(const char* path);

  int number() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

  /// Each moves all the bytes or returns false and sets errno, which is 0 at the end of a file.
  bool read(std::span<std::byte> bytes) const;
  bool write(std::span<const std::byte> bytes) const;

  /// Network file systems report a full disk only here.
  bool close();

 private:
  int number_ = -1;
};

}  // namespace perfint::trace
