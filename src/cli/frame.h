// Runs one command line: parses it, calls the command, and turns failures into a line and a status.
#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace berth {

// `args` leaves out the program's name. Returns the exit status.
int run_program(const Command& program, const std::vector<std::string>& args, Console& console);

// The same, with Berth's own commands.
int run_cli(const std::vector<std::string>& args, Console& console);

}  // namespace berth
