#pragma once

#include <cstdint>

#include "collect/mpi/tallies.hpp"
#include "interpose/mpi/abi.hpp"

/// The requests that the program holds. Any thread may complete what another has started, so they belong to the
/// process. Memory follows the number outstanding, up to a cap.
namespace perfint::interpose::mpi {

struct Request {
  enum Flags : std::uint8_t {
    active = 1,
    persistent = 2,
    sends = 4,          ///< a point-to-point message of `bytes_sent` to `peer`
    awaits_status = 8,  ///< its status will tell how many bytes came
    reads_file = 16,    ///< only the count in that status is defined
    has_volume = 32,    ///< each start moves `bytes_sent` and `bytes_received`
    is_unsized = 64,
    is_known = 128,
  };

  Handle handle;
  collect::mpi::Site site;  ///< of the call that started the transfer
  std::uint64_t bytes_sent;
  std::uint64_t bytes_received;
  std::uint64_t communicator;
  std::uint64_t sequence;
  std::int32_t peer;
  /// Once the library has freed a request, another thread may get its handle before the first has looked it up.
  std::uint16_t serial;
  std::uint8_t flags;
};

/// Replaces any request with the same handle. False if there is no room.
bool remember_request(const Request& request) noexcept;

/// Fills in the request that has `request.handle`. If there is none, its flags become 0.
void recall_request(Request& request) noexcept;

/// For a request that was recalled: forgets it, or with `keep` marks it as not active.
void retire_request(const Request& request, bool keep) noexcept;

void forget_all_requests() noexcept;

}  // namespace perfint::interpose::mpi
