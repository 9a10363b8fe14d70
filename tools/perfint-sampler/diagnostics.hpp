#pragma once

#include <cstddef>
#include <string>
#include <string_view>

/// What goes to stderr. Each message starts with the ELAPS Sampler's words for it, and ends with its line's number.
namespace perfint::sampler {

/// Something that was asked for and not done, which --strict turns into an exit status.
void report_fault(std::string_view message, std::size_t line);
void report_warning(std::string_view message, std::size_t line);
bool had_faults();

/// Adds the library's name to every message from now on.
void name_library_in_messages(std::string name);

/// The line that a library's complaint about an argument, or a crash, is put down to.
void set_running_line(std::size_t line);
void explain_crashes();

}  // namespace perfint::sampler
