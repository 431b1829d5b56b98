// Matches a command line against a tree of commands. The only user of CLI11, which is slow to compile.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"

namespace berth {

// What a command line says, not yet checked.
struct Invocation {
  const Command* command = nullptr;  // The innermost one named.
  std::string path;                  // "berth upgrade plan"
  Arguments::Values values;          // An entry for each name that `command` declares.
  std::vector<std::string> unrecognised;
  std::optional<std::string> syntax_error;
  bool wants_help = false;
};

Invocation parse_command_line(const Command& program, const std::vector<std::string>& args);

}  // namespace berth
