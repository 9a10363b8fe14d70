#include "analyze/symbols/unit_scopes.hpp"

#include <dwarf.h>

namespace perfint::analyze {
namespace {

/// Keeps a malformed file from overflowing the stack.
constexpr int deepest_die = 500;

bool is_code_block(int tag) {
  return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

/// Appends the inlined calls beneath `die` that hold the address.
bool find_inlined_calls(Dwarf_Die& die, Dwarf_Addr address, std::vector<Dwarf_Die>& calls, int depth) {
  Dwarf_Die child;
  if (depth > deepest_die || dwarf_child(&die, &child) != 0) return false;
  do {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&child, address) > 0) {
      calls.push_back(child);
      find_inlined_calls(child, address, calls, depth + 1);
      return true;
    }
    // A block's own ranges are not asked for: GCC leaves them out, or makes them too narrow for what it holds.
    if (is_code_block(tag) && find_inlined_calls(child, address, calls, depth + 1)) return true;
  } while (dwarf_siblingof(&child, &child) == 0);
  return false;
}

}  // namespace

UnitScopes::UnitScopes(Dwarf_Die unit) {
  walk(unit, no_scope, 0);
  code_.sort();
}

void UnitScopes::walk(Dwarf_Die& die, std::uint32_t scope, int depth) {
  Dwarf_Die child;
  if (depth > deepest_die || dwarf_child(&die, &child) != 0) return;
  do {
    const int tag = dwarf_tag(&child);
    if (is_code_block(tag)) {
      walk(child, scope, depth + 1);
    } else if (tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_module ||
               tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type) {
      if (tag == DW_TAG_subprogram && dwarf_hasattr(&child, DW_AT_declaration) == 0) {
        code_.add(child, functions_.size());
        functions_.push_back(child);
      }
      scopes_.push_back({child, scope});
      walk(child, scopes_.size() - 1, depth + 1);
    }
  } while (dwarf_siblingof(&child, &child) == 0);
}

std::vector<Dwarf_Die> UnitScopes::functions_at(Dwarf_Addr address) const {
  const RangeIndex::Range* range = code_.find(address);
  if (range == nullptr) return {};
  Dwarf_Die function = functions_[range->owner];
  std::vector<Dwarf_Die> functions{function};
  find_inlined_calls(function, address, functions, 0);
  return functions;
}

bool UnitScopes::row_may_describe(Dwarf_Addr row_address, Dwarf_Addr address) const {
  const RangeIndex::Range* function = code_.find(address);
  return !code_.overlaps_discarded_code(address) && (function == nullptr || row_address >= function->start);
}

std::optional<Dwarf_Die> UnitScopes::parent_of(const Dwarf_Die& die) const {
  const auto found = std::lower_bound(scopes_.begin(), scopes_.end(), die.addr,
                                      [](const Scope& scope, const void* at) { return scope.die.addr < at; });
  if (found == scopes_.end() || found->die.addr != die.addr || found->parent == no_scope) return std::nullopt;
  return scopes_[found->parent].die;
}

const UnitScopes& ScopeCache::around(Dwarf_Die die) {
  Dwarf_Die unit = die;
  dwarf_diecu(&die, &unit, nullptr, nullptr);
  return units_.try_emplace(die.cu, unit).first->second;
}

}  // namespace perfint::analyze
