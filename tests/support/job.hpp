#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <ostream>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

namespace perfint::testing {

using Words = std::vector<std::string>;
using Variables = std::map<std::string, std::string>;
using Json = nlohmann::json;

Words operator+(Words first, const Words& second);

/// Paths in the build tree ("bin/perf-analyze"), in its tests/programs ("sampling/dies"), and in the source tree.
std::string built(const std::string& relative);
std::string program(const std::string& relative);
std::string source(const std::string& relative);

std::string read_file(const std::filesystem::path& path);

/// The suffixes of the MPI test programs.
inline const Words mpi_libraries{"openmpi", "mpich"};

/// The launcher's words for so many ranks, however few cores there are.
Words mpirun(const std::string& mpi, int ranks);

struct Outcome {
  int status = -1;  ///< as a shell reports it: 128 + N for signal N
  std::string out;
  std::string err;
};
std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

/// A command that has been started in a process group of its own. The group is killed if nobody waits for it.
class Running {
 public:
  Running(pid_t pid, std::filesystem::path output_stem) : pid_(pid), output_stem_(std::move(output_stem)) {}
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running();

  pid_t pid() const { return pid_; }
  Outcome wait();

 private:
  pid_t pid_;
  std::filesystem::path output_stem_;
};

/// A scratch folder in which a test runs commands, as a user would.
class Job {
 public:
  Job();
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

  const std::filesystem::path& folder() const { return folder_; }
  std::string write(const std::string& name, const std::string& content) const;

  Running start(const Words& command, const Variables& variables = {}, const std::string& input = {}) const;
  Outcome run(const Words& command, const Variables& variables = {}, const std::string& input = {}) const;

  /// The same under the preload, which goes in front of any LD_PRELOAD among the variables.
  Running start_profiled(const Words& command, Variables variables = {}) const;
  Outcome profile(const Words& command, const Variables& variables = {}) const;

  /// Runs perf-analyze.
  Outcome analyze(const Words& arguments) const;
  /// Its JSON, with every row unless the arguments hold --top. Throws if it fails.
  Json report(const Words& arguments) const;

  /// The files of every run in perfint-out, in the order of their names.
  std::vector<std::filesystem::path> recorded_files() const;

 private:
  std::filesystem::path folder_;
  mutable int commands_ = 0;
};

/// The first row of a JSON table with this value in this column. Throws, showing the table, if there is none.
Json row_with(const Json& table, const std::string& column, const Json& value);

inline Words notes_of(const Json& report) { return report.at("notes").get<Words>(); }

}  // namespace perfint::testing
