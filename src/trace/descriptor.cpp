#include "trace/descriptor.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

namespace perfint::trace {
namespace {

template <class Byte, class Move>
bool move_all(int descriptor, std::span<Byte> bytes, Move move) {
  while (!bytes.empty()) {
    errno = 0;
    const ssize_t moved = move(descriptor, bytes.data(), bytes.size());
    if (moved > 0) {
      bytes = bytes.subspan(moved);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

Descriptor Descriptor::for_reading(const char* path) {
  return Descriptor(::open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

bool Descriptor::read(std::span<std::byte> bytes) const { return move_all(number_, bytes, ::read); }

bool Descriptor::write(std::span<const std::byte> bytes) const { return move_all(number_, bytes, ::write); }

bool Descriptor::close() { return ::close(std::exchange(number_, -1)) == 0; }

}  // namespace perfint::trace
