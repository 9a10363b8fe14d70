#include "pack.hpp"

#include <unistd.h>

#include <chrono>

#include <fmt/core.h>

#include "common/user_error.hpp"
#include "trace/journal/journal_file.hpp"
#include "trace/liveness.hpp"
#include "trace/pending_file.hpp"
#include "trace/symbols/name_functions.hpp"
#include "trace/trace_file.hpp"
#include "trace/write.hpp"

namespace perfint::pack {
namespace {

namespace fs = std::filesystem;

bool holds_same_process(const fs::path& path, const trace::Trace& ours) {
  try {
    trace::TraceFile file(path);
    if (file.is_merged()) return false;
    const trace::Trace theirs = file.read(0, [](const trace::Trace&) { return false; }).trace;
    return theirs.process().pid == ours.process().pid &&
           theirs.process().start_unix_ns == ours.process().start_unix_ns &&
           theirs.text(theirs.process().host) == ours.text(ours.process().host);
  } catch (const UserError&) {
    return false;  // whatever it is, it is not ours to replace
  }
}

bool has_ended(const trace::Trace& trace) {
  const trace::Process& process = trace.process();
  if (process.ending != trace::Ending::none) return true;
  if (const auto liveness = trace::liveness_of(trace); liveness != trace::Liveness::unknown) {
    return liveness == trace::Liveness::gone;
  }
  const std::chrono::nanoseconds due(process.start_unix_ns + process.next_flush_ns);
  return std::chrono::system_clock::now().time_since_epoch() - std::chrono::minutes(10) > due;
}

/// Gives the file the first name that is free or holds an earlier trace of the same process.
fs::path publish(trace::PendingFile& pending, const trace::Trace& trace, const fs::path& stem) {
  const auto take = [&](const fs::path& path) {
    if (pending.claim(path)) return true;
    if (!holds_same_process(path, trace)) return false;
    pending.replace(path);
    return true;
  };
  fs::path path = stem.string() + trace::trace_extension;
  if (const int rank = trace.process().rank; rank >= 0) {
    fs::path rank_path = stem.parent_path() / fmt::format("rank-{}{}", rank, trace::trace_extension);
    if (take(rank_path)) {
      if (fs::exists(path) && holds_same_process(path, trace) && path != rank_path)
        fs::remove(path);  // from before MPI_Init
      return rank_path;
    }
  }
  for (int clash = 2; !take(path); ++clash) path = fmt::format("{}-{}{}", stem.string(), clash, trace::trace_extension);
  return path;
}

}  // namespace

Packed pack_journal(const fs::path& journal) {
  std::error_code reported_below;
  const auto read_at = fs::last_write_time(journal, reported_below);  // its process may write once more, then end
  trace::TraceFile file(journal);
  if (!file.is_journal()) throw UserError(fmt::format("{} is an HDF5 trace already", journal.string()));
  trace::Trace trace = file.read(0).trace;
  trace::name_functions(trace);

  const fs::path stem = journal.parent_path() / journal.stem();
  trace::PendingFile pending(stem.string() + trace::trace_extension);
  trace::write_trace(trace, pending);
  Packed packed{publish(pending, trace, stem), JournalFate::removed};

  if (!trace.fact(trace::journal::damaged_fact).empty()) {
    packed.journal = JournalFate::damaged;
  } else if (!has_ended(trace) || fs::last_write_time(journal) != read_at) {
    packed.journal = JournalFate::still_running;
  } else if (packed.trace != journal && unlink(journal.c_str()) != 0) {
    packed.journal = JournalFate::not_removable;
  }
  return packed;
}

}  // namespace perfint::pack
