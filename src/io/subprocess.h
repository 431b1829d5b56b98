#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/units.h"

namespace berth {

struct ProgramResult {
  int status = 0;
  std::string out;
  std::string err;
};

// Runs `words` without a shell, with `environment` added to this process's. Secrets belong there.
// Throws a RemoteError if the program cannot be started, or has to be killed at the time limit.
ProgramResult run_process(const std::vector<std::string>& words,
                          const std::map<std::string, std::string>& environment, Millis timeout_ms);

}  // namespace berth
