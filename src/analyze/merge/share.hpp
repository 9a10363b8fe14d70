#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>
#include <vector>

namespace perfint::analyze {

/// One process's part in a merge that several share. They never talk to each other.
struct MergeShare {
  std::size_t index = 0;
  std::size_t parts = 1;

  /// From the variables of mpirun, mpiexec or srun; the whole if there are none.
  static MergeShare from_launcher();
  /// From "2/8", counted from 1. Throws UserError.
  static MergeShare parse(std::string_view text);

  /// "all.h5" for the whole, or "all.part-02-of-16.h5", so that a shell lists the parts in order.
  std::filesystem::path output(const std::filesystem::path& whole) const;
  /// A shell's pattern for the outputs of all parts.
  std::filesystem::path all_outputs(const std::filesystem::path& whole) const;

  /// A stretch of the files, so that the parts in order hold the processes in order.
  std::vector<std::filesystem::path> inputs(std::vector<std::filesystem::path> files,
                                            const std::filesystem::path& whole) const;
};

}  // namespace perfint::analyze
