#pragma once

#include <hdf5.h>

#include <cerrno>
#include <utility>

/// HDF5's C API with ownership and exceptions.
namespace perfint::trace::hdf5 {

/// A call into HDF5 failed. Its own account of why is of no use to a user, but the system's may be.
struct Failure {
  int error_number;
};

template <class Status>
Status check(Status status) {
  if (status < 0) throw Failure{errno};
  return status;
}

/// Owns an identifier of any kind.
class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(check(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }

  /// For what has been written to, where closing can fail.
  void close() { check(H5Idec_ref(std::exchange(id_, -1))); }

 private:
  hid_t id_ = -1;
};

enum class Buffering { whole_file, none };

/// Access properties for our files. The first call sets the library up, so it comes before any other.
hid_t file_access(Buffering buffering);

}  // namespace perfint::trace::hdf5
