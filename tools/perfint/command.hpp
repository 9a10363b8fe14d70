#pragma once

#include <map>
#include <string>
#include <vector>

namespace perfint::cli {

using Words = std::vector<std::string>;

struct Option {
  std::string name;        ///< such as "--output"
  std::string value_name;  ///< empty for a flag
  std::string help;
  std::string short_name;  ///< such as "-o", or empty
};

struct Arguments {
  std::map<std::string, std::string> options;  ///< those given, by name; a flag's value is empty
  Words words;                                 ///< the rest

  bool has(const std::string& option) const { return options.contains(option); }
  std::string value(const std::string& option, const std::string& otherwise = {}) const {
    return has(option) ? options.at(option) : otherwise;
  }
};

/// A subcommand. It returns the exit status, or throws UserError.
struct Command {
  std::string name;
  std::string operands;  ///< as the line of usage shows them
  std::string help;
  std::vector<Option> options;
  Words examples;
  int (*carry_out)(const Arguments& arguments);
  bool takes_a_command = false;  ///< then the options end at the first other word
};

Command run_command();
Command doctor_command();
Command groups_command();

/// Throws UserError, with a suggestion for a misspelt option. Every command takes --help.
Arguments parse_arguments(const Command& command, Words words);
std::string help_text(const Command& command);

/// For the preload; see collect/counters/plan_file.hpp.
int write_plan_file(int descriptor, const std::string& list);

}  // namespace perfint::cli
