#pragma once

#include <elfutils/libdw.h>

#include <optional>
#include <unordered_map>
#include <vector>

#include "analyze/symbols/range_index.hpp"

namespace perfint::analyze {

/// The namespaces, classes and functions of one unit, from a single walk. A DIE does not know its parent, and libdw's
/// dwarf_getscopes walks the whole unit again for each question.
class UnitScopes {
 public:
  explicit UnitScopes(Dwarf_Die unit);

  /// The function whose code holds the address, then each one inlined there, from the outermost.
  std::vector<Dwarf_Die> functions_at(Dwarf_Addr address) const;

  /// libdw sorts all rows of a line table by address, so the nearest may be of discarded code or of another function.
  bool row_may_describe(Dwarf_Addr row_address, Dwarf_Addr address) const;

  /// The namespace, module, class or function around a DIE that is one of these itself.
  std::optional<Dwarf_Die> parent_of(const Dwarf_Die& die) const;

  /// Those that have code of their own or are inlined somewhere.
  const std::vector<Dwarf_Die>& defined_functions() const { return functions_; }

 private:
  static constexpr std::uint32_t no_scope = ~0U;
  struct Scope {
    Dwarf_Die die;
    std::uint32_t parent;
  };
  void walk(Dwarf_Die& die, std::uint32_t scope, int depth);

  std::vector<Scope> scopes_;  ///< in the order of the file
  std::vector<Dwarf_Die> functions_;
  RangeIndex code_;
};

/// The units that have been walked so far.
class ScopeCache {
 public:
  const UnitScopes& around(Dwarf_Die die);

 private:
  std::unordered_map<const Dwarf_CU*, UnitScopes> units_;
};

}  // namespace perfint::analyze
