#include "program_model.hpp"

#include <array>
#include <cmath>
#include <random>

#include <fmt/core.h>

#include "trace/column.hpp"

namespace perfint::scale {
namespace {

constexpr std::uint32_t library_count = 100;
constexpr std::uint32_t own_functions = 600;
constexpr std::uint32_t mpi_functions = 40;
constexpr std::uint32_t own_paths = 2000;
constexpr std::uint32_t mpi_sites = 120;

/// Names are some 60 characters long, and a few run to several hundred, as templates make them.
std::string mangled_name(std::mt19937_64& random) {
  constexpr std::array words{"Mesh",   "Vector", "Matrix", "Element", "Operator", "Solver",   "Space",    "Dense",
                             "Sparse", "Mult",   "Update", "Face",    "Assemble", "Kernel",   "Restrict", "Basis",
                             "Eval",   "Hydro",  "Force",  "Mass",    "Gradient", "Exchange", "Group",    "Transform"};
  const auto identifier = [&] {
    std::string name = words[random() % words.size()];
    name += words[random() % words.size()];
    return std::to_string(name.size()) + name;
  };
  std::string symbol = "_ZN5solve" + identifier();
  if (random() % 12 == 0) {
    symbol += 'I';
    for (std::size_t arguments = 1 + random() % 20; arguments > 0; --arguments) symbol += identifier();
    symbol += 'E';
  }
  symbol += identifier() + "E";
  for (std::size_t parameters = 1 + random() % 3; parameters > 0; --parameters) symbol += "RK" + identifier();
  return symbol;
}

}  // namespace

ProgramModel::ProgramModel() {
  std::mt19937_64 random(1);
  for (std::uint32_t index = 0; index < library_count; ++index) {
    const std::string build_id = fmt::format("{:016x}", random());
    libraries.push_back({index == 0 ? "/made-up/bin/solver" : fmt::format("/made-up/lib/libpart{}.so.1", index),
                         fmt::format("{}{:016x}{:08x}", build_id, random(), index)});
  }
  for (std::uint32_t index = 0; index < own_functions + mpi_functions; ++index) {
    const bool is_own = index < own_functions;
    const std::uint32_t library = !is_own ? 1 : index % 5 == 4 ? 2 + index % 7 : 0;
    functions.push_back({is_own ? mangled_name(random) : fmt::format("mca_progress_step_{}", index), library,
                         0x10000 + index * 0x1000ULL + random() % 64 * 16});
  }
  functions[0].symbol = "main";

  // Time follows a power law over the paths. One of the last few paths is a likely parent, so stacks grow deep.
  paths.push_back({trace::no_row, 0, 0, nullptr, false, 0});
  std::vector<int> depths{1};
  while (paths.size() < own_paths) {
    const std::size_t count = paths.size();
    const auto parent = static_cast<std::uint32_t>(random() % 4 != 0 ? count - 1 : random() % count);
    if (depths[parent] >= 24) continue;
    const std::uint32_t caller = paths[parent].function;
    const std::uint32_t site = random() % 3;
    const std::uint32_t callee = 1 + (caller * 7919 + site * 104'729 + 13) % (own_functions - 1);
    depths.push_back(depths[parent] + 1);
    paths.push_back({parent, callee, 0x400 + site * 0x55, nullptr, false, std::pow(1.0 + random() % own_paths, -1.3)});
  }
  constexpr std::array routines{"MPI_Allreduce", "MPI_Waitall", "MPI_Isend", "MPI_Irecv", "MPI_Bcast", "MPI_Barrier"};
  for (std::uint32_t site = 0; site < mpi_sites; ++site) {
    paths.push_back({static_cast<std::uint32_t>(random() % own_paths), trace::no_row, 0x800 + site * 5,
                     routines[site % routines.size()], true, 0});
    for (int depth = 0; depth < 4; ++depth) {
      const auto inner = static_cast<std::uint32_t>(own_functions + (site % routines.size()) * 4 + depth);
      paths.push_back({static_cast<std::uint32_t>(paths.size() - 1), inner, 0x400, nullptr, true,
                       0.1 * std::pow(1.0 + site, -1.5)});
    }
  }
}

}  // namespace perfint::scale
