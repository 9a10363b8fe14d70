#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace perfint::scale {

/// A made-up C++ solver, the same for every rank: its libraries, its functions and the paths by which they are called.
struct ProgramModel {
  struct Library {
    std::string path;
    std::string build_id;
  };
  struct Function {
    std::string symbol;
    std::uint32_t library;
    std::uint64_t address;
  };
  /// A parent comes before its children.
  struct Path {
    std::uint32_t parent;
    std::uint32_t function;     ///< no_row if it is an MPI routine
    std::uint32_t call_offset;  ///< where in the parent's function it is called
    const char* routine;        ///< null unless it is one
    bool in_mpi;
    double weight;  ///< of the samples that end here
  };

  ProgramModel();

  std::vector<Library> libraries;
  std::vector<Function> functions;
  std::vector<Path> paths;
};

}  // namespace perfint::scale
