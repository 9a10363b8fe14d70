#include "trace/symbols/module_symbols.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <tuple>

#include "trace/symbols/plt.hpp"
#include "trace/text_pool.hpp"

namespace perfint::trace {
namespace {

struct Holder {
  const Elf64_Sym* symbol = nullptr;
  std::string_view name;
};

/// Lower is better. The innermost symbol wins, and among aliases the one that a user would write: `read` before
/// `__read` and `__GI___read`, `MPI_Send` before `PMPI_Send`.
auto preference(const Holder& holder) {
  const Elf64_Sym& symbol = *holder.symbol;
  const std::size_t underscores = holder.name.starts_with("_Z") ? 0 : holder.name.find_first_not_of('_');
  return std::tuple(~symbol.st_value, ELF64_ST_BIND(symbol.st_info) == STB_LOCAL, underscores, holder.name.size(),
                    holder.name);
}

void find_holders(const SymbolTable& table, std::span<const std::uint64_t> addresses, std::span<Holder> holders) {
  // Few symbols lie near a sampled address, and this tells the others sooner than a search does.
  constexpr std::uint64_t stretch_bytes = 512, stretches = 1 << 16;
  std::bitset<stretches> has_address;
  for (const std::uint64_t address : addresses) has_address.set(address / stretch_bytes % stretches);
  const auto may_hold = [&](const Elf64_Sym& symbol) {
    return symbol.st_size > stretch_bytes || has_address[symbol.st_value / stretch_bytes % stretches] ||
           has_address[(symbol.st_value + symbol.st_size) / stretch_bytes % stretches];
  };
  for (const Elf64_Sym& symbol : table.symbols()) {
    if (!may_hold(symbol) || symbol.st_size == 0 || !SymbolTable::defines_code(symbol)) continue;
    auto held = std::lower_bound(addresses.begin(), addresses.end(), symbol.st_value);
    for (; held != addresses.end() && *held - symbol.st_value < symbol.st_size; ++held) {
      const Holder candidate{&symbol, table.name(symbol)};
      Holder& best = holders[held - addresses.begin()];
      if (!candidate.name.empty() && (best.symbol == nullptr || preference(candidate) < preference(best))) {
        best = candidate;
      }
    }
  }
}

/// A bare name such as `ddot` is left out: HPCG and many others call functions of their own so.
bool is_well_known_blas(std::string_view name) {
  constexpr std::array routines{"gemm", "gemv", "axpy", "dot",  "dotc", "dotu", "scal", "copy", "swap", "nrm2",
                                "asum", "ger",  "symv", "symm", "syrk", "herk", "trsm", "trsv", "trmm", "trmv"};
  if (name.starts_with("cblas_")) {
    name.remove_prefix(6);
  } else if (!name.ends_with('_')) {
    return false;
  }
  if (name.empty() || std::string_view("sdcz").find(name.front()) == std::string_view::npos) return false;
  const std::size_t stem_end = std::min(name.find('_'), name.size());
  const std::string_view suffix = name.substr(stem_end);
  return (suffix.empty() || suffix == "_" || suffix == "_64" || suffix == "_64_" || suffix == "_sub") &&
         std::find(routines.begin(), routines.end(), name.substr(1, stem_end - 1)) != routines.end();
}

}  // namespace

ModuleSymbols::ModuleSymbols(const std::string& path, const std::string& identity)
    : files_(find_module_files(path, identity, ".symtab")) {
  for (const ElfFile* file : {files_.binary.get(), files_.debug.get()}) {
    if (file == nullptr) continue;
    for (const char* name : {".dynsym", ".symtab"}) tables_.emplace_back(*file, file->section(name));
  }
}

void ModuleSymbols::look_up(std::vector<std::uint64_t> addresses) {
  std::erase_if(addresses, [&](std::uint64_t address) { return names_by_address_.contains(address); });
  if (addresses.empty()) return;
  std::sort(addresses.begin(), addresses.end());
  std::vector<Holder> holders(addresses.size());
  for (const SymbolTable& table : tables_) find_holders(table, addresses, holders);

  for (std::size_t index = 0; index < addresses.size(); ++index) {
    std::string_view name = holders[index].name;
    if (name.empty() && files_.binary) {
      const std::string_view target = plt_target(*files_.binary, addresses[index]);
      if (!target.empty()) name = *composed_names_.insert(std::string(target) + "@plt").first;
    }
    if (name.size() > longest_function_name) name = *composed_names_.insert(bounded_function_name(name)).first;
    names_by_address_.emplace(addresses[index], name);
  }
}

bool ModuleSymbols::defines_blas() {
  if (!defines_blas_) {
    defines_blas_ = std::any_of(tables_.begin(), tables_.end(), [](const SymbolTable& table) {
      return std::any_of(table.symbols().begin(), table.symbols().end(), [&](const Elf64_Sym& symbol) {
        return SymbolTable::defines_code(symbol) && *table.raw_name(symbol) != '_' &&
               is_well_known_blas(table.raw_name(symbol));
      });
    });
  }
  return *defines_blas_;
}

}  // namespace perfint::trace
