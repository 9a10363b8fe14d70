#pragma once

#include <string>
#include <unordered_map>

#include "analyze/symbols/unit_scopes.hpp"

namespace perfint::analyze {

/// Gives functions their qualified names. Linkage names would not do: GCC gives none to static functions or lambdas.
class DieNames {
 public:
  struct Name {
    std::string text;
    bool borrowed = false;  ///< from the function that holds this lambda or OpenMP body
  };

  explicit DieNames(ScopeCache& scopes) : scopes_(scopes) {}

  /// Of a function, an inlined call, or a scope around one.
  const Name& of(Dwarf_Die die);

 private:
  Name compose(Dwarf_Die die);
  std::optional<Dwarf_Die> function_around(Dwarf_Die die);
  std::string lambda_holder(Dwarf_Die closure);
  std::string openmp_holder(Dwarf_Die body, std::string_view symbol);
  std::string function_declared_before(Dwarf_Die die);

  ScopeCache& scopes_;
  std::unordered_map<const void*, Name> names_;
};

}  // namespace perfint::analyze
