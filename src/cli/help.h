#pragma once

#include <string>

#include "cli/command.h"

namespace berth {

// "Usage: berth plan [SNAPSHOT] [OPTIONS]"
std::string usage_line(const Command& command, const std::string& path);

// What `--help` prints for the command that the user calls as `path`.
std::string help_text(const Command& command, const std::string& path);

}  // namespace berth
