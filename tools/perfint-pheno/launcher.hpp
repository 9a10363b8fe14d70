#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace perfint::pheno {

struct Ended {
  std::string failure;  ///< such as "exited with status 3"; empty if it succeeded
  double wall_s = 0;
  std::string out;  ///< the end of each stream
  std::string err;

  /// The last line that it wrote to stderr, or else to stdout, after a colon. Empty if there is none.
  std::string last_words() const;
};

/// Runs commands with no input, and keeps what they write in a scratch folder that lasts as long as it does.
class Launcher {
 public:
  /// At verbosity 1 each command is shown on stderr, and at 2 its output as well.
  explicit Launcher(int verbosity);
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  ~Launcher();

  const std::filesystem::path& scratch() const { return scratch_; }

  /// The variables are set on top of this process's own. Throws Interrupted if the user ends the command.
  Ended run(std::vector<std::string> command, const std::map<std::string, std::string>& variables) const;

 private:
  std::filesystem::path scratch_;
  int verbosity_;
};

struct Interrupted {};

}  // namespace perfint::pheno
