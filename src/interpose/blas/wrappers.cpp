#include "interpose/blas/wrappers.hpp"

#include <algorithm>
#include <atomic>

#include "collect/blas/tally.hpp"
#include "collect/call_log.hpp"
#include "collect/clock.hpp"
#include "collect/session.hpp"
#include "interpose/blas/arguments.hpp"
#include "interpose/blas/libraries.hpp"

extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[], __etext[];

namespace perfint::interpose::blas {
namespace {

using collect::BlasCounts;
using collect::BlasKey;
using collect::RawShape;
using collect::SampledTime;
using collect::ThreadState;
using kernels::Convention;

using ShapeReader = RawShape (*)(arch::Call& call, const Slot& slot);

[[gnu::always_inline]] inline BlasKey key_of(const ThreadState& thread, const arch::Call& call, const Slot& slot,
                                             const RawShape& shape) noexcept {
  return BlasKey::of(call.caller.pc, shape, thread.context.load(std::memory_order_relaxed), slot.routine, slot.module,
                     convention_of(slot));
}

/// What timing adds to the time of a call, in parts of a tick: the median over a routine that does nothing.
std::uint64_t timing_floor_parts() noexcept {
  static constinit std::atomic<std::uint64_t> known_plus_one = 0;
  if (known_plus_one.load(std::memory_order_relaxed) == 0) {
    const Slot nothing{.real = reinterpret_cast<arch::Word>(+[] {})};
    arch::Call call{};
    sigsafe::ActiveCall unseen{};
    std::array<std::uint64_t, 15> batches{};
    for (std::uint64_t& parts : batches) {
      for (std::uint64_t part = 0; part < SampledTime::parts / 4; ++part) {
        parts += 4 * unseen.run_timed([&] { nothing.forward(call); });
      }
    }
    std::nth_element(batches.begin(), batches.begin() + batches.size() / 2, batches.end());
    known_plus_one = batches[batches.size() / 2] + 1;
  }
  return known_plus_one.load(std::memory_order_relaxed) - 1;
}

bool is_batch(kernels::Routine routine) noexcept {
  return routine.form() == kernels::Form::gemm_groups || routine.form() == kernels::Form::gemm_strided;
}

/// Whether calls of one shape do about the same work. An iteration does not, nor does a routine whose size is in
/// arguments that the shape lacks; one with no integers, such as dlamch or dlartg, has no size.
bool is_steady(kernels::Routine routine) noexcept {
  if (routine.form() != kernels::Form::unknown) return !is_batch(routine);
  const std::string_view parameters = routine.parameters();
  return parameters.size() <= 7 && std::find(parameters.begin(), parameters.end(), 'l') == parameters.end();
}

/// Counts, times and logs a call whose guard is up, and takes the guard down.
[[gnu::noinline]] void forward_timed(ThreadState& thread, arch::Call& call, const Slot& slot, ShapeReader read) {
  const kernels::Routine routine(slot.routine);
  const BlasKey key = key_of(thread, call, slot, read(call, slot));
  if (BlasCounts* counts = collect::blas_counts(thread, key)) {
    ++counts->time.calls;
    if (is_batch(routine)) counts->batch_products += batch_products(call, slot);
  }
  const std::uint64_t floor_parts = timing_floor_parts();
  const std::uint64_t start_ticks = collect::logs_calls() ? arch::ticks() : 0;
  const std::uint64_t elapsed = thread.blas.run_timed([&] { slot.forward(call); });
  const std::uint64_t elapsed_parts = std::max(elapsed * SampledTime::parts, floor_parts) - floor_parts;

  // Looked up again: a callback may have made calls that emptied the tally.
  if (BlasCounts* counts = collect::blas_counts(thread, key)) {
    if (is_steady(routine) && !collect::logs_calls()) {
      counts->time.add_sample(elapsed_parts, collect::ns_per_tick(),
                              (counts->time.calls + elapsed) * 0x9e3779b97f4a7c15);
    } else {
      counts->time.total_parts += elapsed_parts;
    }
  }
  if (collect::logs_calls()) {
    collect::log_call(thread, {.kind = trace::CallKind::blas,
                               .name = routine.name(),
                               .start_ticks = start_ticks,
                               .end_ticks = start_ticks + elapsed});
  }
  identify_called_library(slot.module);
  thread.blas.end();
}

bool is_in_perfint(arch::Word address) noexcept {
  return address >= reinterpret_cast<arch::Word>(__ehdr_start) && address < reinterpret_cast<arch::Word>(__etext);
}

/// For a call that finds the guard up. It is a library's own, or a callback's, or the guard was left up by a longjmp.
[[gnu::noinline]] void intercept_guarded(ThreadState& thread, arch::Call& call, const Slot& slot, ShapeReader read) {
  sigsafe::ActiveCall& active = thread.blas;
  const arch::Call* outer = active.call.load(std::memory_order_relaxed);
  const bool is_deeper = reinterpret_cast<arch::Word>(&call) < reinterpret_cast<arch::Word>(outer);
  // A routine that ends by jumping to another leaves the return address in perfint.
  if (is_deeper && (is_in_library(call.caller.pc) || is_in_perfint(call.caller.pc))) return slot.forward(call);

  const char* const outer_routine = active.routine;
  const arch::Word outer_return_address = active.return_address;
  const std::uint64_t outer_start = active.start_ticks.exchange(0, std::memory_order_relaxed);
  active.begin(call, kernels::Routine(slot.routine).name());
  forward_timed(thread, call, slot, read);
  if (!is_deeper) return;
  active.routine = outer_routine;
  active.return_address = outer_return_address;
  active.start_ticks.store(outer_start, std::memory_order_relaxed);
  active.in_library.store(true, std::memory_order_relaxed);
  active.call.store(outer, std::memory_order_release);
}

/// For a call that is new to its thread's tally, or is due to be timed.
[[gnu::noinline]] void intercept_timed(ThreadState& thread, arch::Call& call, const Slot& slot, ShapeReader read) {
  // A library's worker threads are in no call of their own. On the main thread the same sign means a routine that
  // perfint does not know, and counting what that calls is better than counting nothing.
  if (thread.row != 0 && is_in_dedicated_library(call.caller.pc)) {
    slot.forward(call);
    thread.blas.end();
    return;
  }
  forward_timed(thread, call, slot, read);
}

/// The path of most small calls. It writes to nothing that another thread uses.
template <ShapeReader Read>
void intercept(arch::Call& call, const Slot& slot) {
  ThreadState* const thread = collect::this_thread();
  if (!thread || collect::is_paused()) [[unlikely]] {
    return slot.forward(call);
  }
  sigsafe::ActiveCall& active = thread->blas;
  if (active.call.load(std::memory_order_relaxed)) return intercept_guarded(*thread, call, slot, Read);

  active.begin(call, kernels::Routine(slot.routine).name());
  auto* const tally = thread->existing<collect::BlasTally>(collect::PartId::blas);
  BlasCounts* const counts = tally ? tally->find_or_add(key_of(*thread, call, slot, Read(call, slot))) : nullptr;
  if (!counts || !counts->time.may_skip_timing()) [[unlikely]] {
    return intercept_timed(*thread, call, slot, Read);
  }
  counts->time.count_untimed();
  active.run([&] { slot.forward(call); });
  active.end();
}

template <bool ByValue>
[[gnu::always_inline]] inline RawShape read_any(arch::Call& call, const Slot& slot) {
  return shape_at(call, kernels::Routine(slot.routine).placement(convention_of(slot)), ByValue);
}

template <kernels::Placement At, bool ByValue>
[[gnu::always_inline]] inline RawShape read_placed(arch::Call& call, const Slot& /*slot*/) {
  constexpr kernels::Placement at = At;
  return shape_at(call, at, ByValue);
}

RawShape read_complex_dot(arch::Call& call, const Slot& slot) {
  return {.n = low_bytes<std::uint32_t>(call, has_hidden_result(slot) ? 1 : 0, false)};
}

/// The routines that are most often called on tiny operands get code of their own: level 1, gemv and gemm.
template <Convention Used>
Wrapper wrapper_by_placement(const kernels::Placement& placement) noexcept {
  constexpr bool by_value = Used != Convention::fortran;
  constexpr auto vector = kernels::placement_of("n", Used);
  constexpr auto gemv = kernels::placement_of("#omn", Used);
  constexpr auto gemm = kernels::placement_of("#oomnk", Used);
  if (placement == vector) return intercept<read_placed<vector, by_value>>;
  if (placement == gemv) return intercept<read_placed<gemv, by_value>>;
  if (placement == gemm) return intercept<read_placed<gemm, by_value>>;
  return intercept<read_any<by_value>>;
}

}  // namespace

Wrapper wrapper_for(const kernels::Symbol& symbol) noexcept {
  if (is_batch(symbol.routine)) return intercept<batch_shape>;
  const kernels::Placement& placement = symbol.routine.placement(symbol.convention);
  if (symbol.convention != Convention::fortran) return wrapper_by_placement<Convention::c>(placement);
  if (symbol.routine.form() == kernels::Form::complex_dot) return intercept<read_complex_dot>;
  return wrapper_by_placement<Convention::fortran>(placement);
}

}  // namespace perfint::interpose::blas
