#include "collect/sigsafe/module_map.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>

namespace perfint::sigsafe {
namespace {

struct ModuleList {
  std::size_t size;
  std::array<MappedModule, most_mapped_modules> modules;
};

// The writer fills the list that is not in use, so a handler that interrupts it still finds a whole one.
constinit std::array<ModuleList, 2> module_lists{};
constinit std::atomic<std::uint64_t> module_list_version{0};

}  // namespace

void publish_modules(std::span<const MappedModule> modules) noexcept {
  const std::uint64_t next = module_list_version.load(std::memory_order_relaxed) + 1;
  ModuleList& list = module_lists[next % 2];
  std::atomic_thread_fence(std::memory_order_release);
  std::ranges::copy(modules, list.modules.begin());
  list.size = modules.size();
  module_list_version.store(next, std::memory_order_release);
}

std::optional<MappedModule> module_at(std::uintptr_t address) noexcept {
  for (;;) {
    const std::uint64_t version = module_list_version.load(std::memory_order_acquire);
    const ModuleList& list = module_lists[version % 2];
    const std::span modules(list.modules.data(), list.size);
    const auto after = std::ranges::upper_bound(modules, address, {}, &MappedModule::start);
    const MappedModule found = after == modules.begin() ? MappedModule{} : after[-1];
    std::atomic_thread_fence(std::memory_order_acquire);
    if (module_list_version.load(std::memory_order_relaxed) != version) continue;
    return address < found.end ? std::optional(found) : std::nullopt;
  }
}

bool is_still_loaded([[maybe_unused]] const MappedModule& module) noexcept {
#if __GLIBC_PREREQ(2, 35)
  dl_find_object found{};
  const std::uintptr_t inside = module.unwind_index != 0 ? module.unwind_index : module.start;
  return _dl_find_object(reinterpret_cast<void*>(inside), &found) == 0 &&
         reinterpret_cast<std::uintptr_t>(found.dlfo_eh_frame) == module.unwind_index;
#else
  return true;
#endif
}

}  // namespace perfint::sigsafe
