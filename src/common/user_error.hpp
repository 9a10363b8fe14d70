#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace perfint {

/// A fault that the user can mend: what went wrong and where, then what to do next. Offline tools only.
class UserError : public std::runtime_error {
 public:
  explicit UserError(const std::string& message, std::string hint = {})
      : std::runtime_error(message), hint_(std::move(hint)) {}
  const std::string& hint() const noexcept { return hint_; }

 private:
  std::string hint_;
};

}  // namespace perfint
