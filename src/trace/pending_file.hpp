#pragma once

#include <filesystem>

namespace perfint::trace {

/// A hidden file that gets its real name once it is whole, and is removed if it never does.
class PendingFile {
 public:
  /// It lies in the folder of `destination`, which errors name.
  explicit PendingFile(const std::filesystem::path& destination);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  const std::filesystem::path& path() const { return path_; }
  const std::filesystem::path& destination() const { return destination_; }

  void replace(const std::filesystem::path& destination);
  /// False if the name is taken.
  bool claim(const std::filesystem::path& destination);

 private:
  std::filesystem::path destination_;
  std::filesystem::path path_;
};

}  // namespace perfint::trace
