#pragma once

#include <string>
#include <string_view>

namespace perfint::analyze {

/// The page of share/html with its styles and scripts inside it.
class PageTemplate {
 public:
  /// Throws UserError if the files are not installed.
  PageTemplate();

  std::string filled(std::string_view json) const;

 private:
  std::string before_data_;
  std::string after_data_;
};

}  // namespace perfint::analyze
