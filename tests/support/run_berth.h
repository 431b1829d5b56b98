// Runs a command line inside the test's process, and keeps what it wrote.
#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "cli/frame.h"

namespace berth {

struct CliResult {
  int status = 0;
  std::string out;
  std::string err;
};

inline CliResult run_berth(const std::vector<std::string>& args, const Command& program = berth_program()) {
  std::ostringstream out;
  std::ostringstream err;
  Console console{.out = out, .err = err};
  const int status = run_program(program, args, console);
  return {.status = status, .out = out.str(), .err = err.str()};
}

}  // namespace berth
