#pragma once

#include <cstdint>
#include <optional>

#include "collect/message.hpp"
#include "collect/program.hpp"

/// How the processes of one run find the same folder, and agree on who prints, with no message between them.
namespace perfint::collect {

/// In a launcher: names the run, and sees that the ranks on other hosts get the preload and the settings.
void prepare_launch(ProgramKind launcher);

/// In a recorded process: finds the run that it belongs to, or names a new one.
void join_run(ProgramKind kind);

const char* run_name();
Path run_folder();

/// The name of this process's files, PROGRAM-HOST-PID.
Message process_file_stem();

/// Children inherit the launcher's variables, so this is a hint only: the true rank comes from MPI_Init.
std::optional<std::uint64_t> rank_from_launcher();

/// True in the one process that prints for the whole job.
bool speaks_for_job();
/// A rank that a recorded program of the same run has started leaves the speaking to that.
void set_speaks_for_job(bool speaks);

/// A parent that is a system program, such as python, may have become worth recording since it started this
/// process. Looks in the run's folder, and if so leaves the speaking to it.
void defer_to_recorded_parent();

}  // namespace perfint::collect
