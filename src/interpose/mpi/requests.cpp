#include "interpose/mpi/requests.hpp"

#include <span>

#include "collect/memory.hpp"

namespace perfint::interpose::mpi {

constinit std::array<RequestShard, 64> request_shards{};

bool RequestShard::grow() noexcept {
  if (capacity_ == largest_capacity) return false;
  const std::uint32_t capacity = capacity_ == 0 ? first_capacity : 2 * capacity_;
  auto* larger = static_cast<Request*>(collect::map_zeroed(capacity * sizeof(Request)));
  if (!larger) return false;
  const std::span<Request> before(places_, capacity_);
  places_ = larger;
  capacity_ = capacity;
  most_used_ = capacity / 4 * 3;
  for (const Request& request : before) {
    if (request.handle != 0) place_of(request.handle) = request;
  }
  collect::unmap(before.data(), before.size_bytes());
  return true;
}

void RequestShard::reset() noexcept {
  collect::unmap(places_, capacity_ * sizeof(Request));
  places_ = nullptr;
  capacity_ = used_ = most_used_ = 0;
  unlock();
}

void forget_all_requests() noexcept {
  for (RequestShard& shard : request_shards) shard.reset();
}

}  // namespace perfint::interpose::mpi
