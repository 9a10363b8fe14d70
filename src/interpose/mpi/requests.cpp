#include "interpose/mpi/requests.hpp"

#include <sched.h>

#include <array>
#include <atomic>
#include <span>

#include "collect/memory.hpp"
#include "interpose/mpi/implementation.hpp"

namespace perfint::interpose::mpi {
namespace {

/// A hash table with a lock and cache lines of its own, so that threads seldom meet.
class alignas(64) RequestShard {
 public:
  void lock() noexcept {
    while (is_locked_.exchange(true, std::memory_order_acquire)) sched_yield();
  }
  void unlock() noexcept { is_locked_.store(false, std::memory_order_release); }

  Request* find(Handle handle) noexcept {
    if (used_ == 0) return nullptr;
    Request& place = place_of(handle);
    return place.handle != 0 ? &place : nullptr;
  }

  bool put(const Request& request) noexcept {
    if (used_ >= capacity_ / 4 * 3 && !grow() && !find(request.handle)) [[unlikely]] {
      return false;
    }
    Request& place = place_of(request.handle);
    used_ += place.handle == 0 ? 1 : 0;
    place = request;
    place.serial = ++serial_;
    place.flags |= Request::is_known;
    return true;
  }

  /// Moves up those that came after it, so that a search can stop at the first gap.
  void erase(Request& request) noexcept {
    const std::size_t mask = capacity_ - 1;
    std::size_t gap = &request - places_;
    for (std::size_t next = (gap + 1) & mask; places_[next].handle != 0; next = (next + 1) & mask) {
      if (((next - home_of(places_[next].handle)) & mask) >= ((next - gap) & mask)) {
        places_[gap] = places_[next];
        gap = next;
      }
    }
    places_[gap].handle = 0;
    --used_;
  }

  void reset() noexcept {
    collect::unmap(places_, capacity_ * sizeof(Request));
    places_ = nullptr;
    capacity_ = used_ = 0;
    unlock();
  }

  static std::uint64_t hash(Handle handle) noexcept { return handle * 0x9e3779b97f4a7c15; }

 private:
  static constexpr std::uint32_t first_capacity = 32;
  static constexpr std::uint32_t largest_capacity = 2048;

  std::size_t home_of(Handle handle) const noexcept { return (hash(handle) >> 40) & (capacity_ - 1); }

  Request& place_of(Handle handle) noexcept {
    std::size_t place = home_of(handle);
    while (places_[place].handle != handle && places_[place].handle != 0) place = (place + 1) & (capacity_ - 1);
    return places_[place];
  }

  [[gnu::noinline]] bool grow() noexcept {
    if (capacity_ == largest_capacity) return false;
    const std::uint32_t capacity = capacity_ == 0 ? first_capacity : 2 * capacity_;
    auto* larger = static_cast<Request*>(collect::map_zeroed(capacity * sizeof(Request)));
    if (!larger) return false;
    const std::span<Request> before(places_, capacity_);
    places_ = larger;
    capacity_ = capacity;
    for (const Request& request : before) {
      if (request.handle != 0) place_of(request.handle) = request;
    }
    collect::unmap(before.data(), before.size_bytes());
    return true;
  }

  Request* places_ = nullptr;
  std::uint32_t capacity_ = 0;
  std::uint32_t used_ = 0;
  std::uint16_t serial_ = 0;
  std::atomic<bool> is_locked_{false};
};

constinit std::array<RequestShard, 64> request_shards{};

/// Unless MPI is threaded, the program itself keeps its threads apart.
class HeldShard {
 public:
  explicit HeldShard(Handle handle) noexcept : shard_(request_shards[RequestShard::hash(handle) >> 58]) {
    if (locks_) shard_.lock();
  }
  HeldShard(const HeldShard&) = delete;
  HeldShard& operator=(const HeldShard&) = delete;
  ~HeldShard() {
    if (locks_) shard_.unlock();
  }
  RequestShard* operator->() const noexcept { return &shard_; }

 private:
  RequestShard& shard_;
  bool locks_ = in_use.is_threaded;
};

}  // namespace

bool remember_request(const Request& request) noexcept {
  return request.handle != 0 && HeldShard(request.handle)->put(request);
}

void recall_request(Request& request) noexcept {
  const HeldShard shard(request.handle);
  if (const Request* found = shard->find(request.handle)) {
    request = *found;
  } else {
    request.flags = 0;
  }
}

void retire_request(const Request& request, bool keep) noexcept {
  const HeldShard shard(request.handle);
  Request* found = shard->find(request.handle);
  if (!found || found->serial != request.serial) return;
  if (keep) {
    found->flags &= ~Request::active;
  } else {
    shard->erase(*found);
  }
}

void forget_all_requests() noexcept {
  for (RequestShard& shard : request_shards) shard.reset();
}

}  // namespace perfint::interpose::mpi
