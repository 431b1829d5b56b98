// A command of the program, described as data. The frame parses, checks and documents it.
// To add one, write NAME_command.cpp and list its function in commands.h and commands.cpp.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/arguments.h"
#include "cli/console.h"

namespace berth {

enum class ExitStatus {
  kDone = 0,
  kBlocked = 1,   // Done, but something asked for is blocked.
  kBadInput = 2,  // Also bad usage, and output that cannot be written.
  kRemoteFailure = 3,
  kInternalFailure = 70,  // EX_SOFTWARE in sysexits.h.
};

struct Positional {
  std::string name;  // "DIR"
  std::string help;
  bool required = false;
  bool repeatable = false;  // For the last one only.
};

struct Option {
  std::string name;   // "--policy"
  std::string value;  // What the help calls its value, such as "NAME". Empty for a flag.
  std::string help;
  bool required = false;
  bool repeatable = false;
  bool hidden = false;
  std::string group = "Options";  // Its heading in the help.
};

struct Command {
  std::string name;
  std::string summary;  // One line, without a full stop.
  std::string footer;   // Ends the help, as written. The place for examples.
  std::vector<Positional> positionals;
  std::vector<Option> options;
  std::vector<Command> subcommands;
  // Throws InputError for what the user got wrong. Empty in a command that only groups others.
  std::function<ExitStatus(const Arguments&, Console&)> run;
};

}  // namespace berth
