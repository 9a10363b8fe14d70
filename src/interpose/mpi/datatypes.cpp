#include "interpose/mpi/datatypes.hpp"

#include "interpose/mpi/implementation.hpp"

namespace perfint::interpose::mpi {

alignas(64) constinit std::atomic<std::uint64_t> types_freed{0};

namespace {

constinit std::array<std::atomic<Handle>, 1024> recently_freed_types{};

bool may_have_been_freed(Handle type, std::uint64_t freed_before) {
  const std::uint64_t freed_now = types_freed.load();
  if (freed_now - freed_before > recently_freed_types.size()) {
    // A predefined type would be safe to ask about, but only the library knows which those are.
    return true;
  }
  for (std::uint64_t number = freed_before; number < freed_now; ++number) {
    if (recently_freed_types[number % recently_freed_types.size()] == type) return true;
  }
  return false;
}

}  // namespace

void type_is_freed(Handle type) noexcept { recently_freed_types[types_freed++ % recently_freed_types.size()] = type; }

std::uint64_t TypeSizes::ask(Entry& entry, Handle type, std::uint64_t freed_before) noexcept {
  std::int64_t size = 0;
  if (may_have_been_freed(type, freed_before) || in_use.ask.type_size(type, &size) != 0 || size < 0) return unknown;
  entry = {type, freed_before, static_cast<std::uint64_t>(size)};
  return entry.size;
}

}  // namespace perfint::interpose::mpi
