// The help of a command, and the parts of it that the man page shares.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cli/command.h"

namespace berth {

// "berth plan [SNAPSHOT] [OPTIONS]"
std::string usage_line(const Command& command, const std::string& path);

// Its commands, arguments and options, under their headings, and then its own glossary.
std::vector<Glossary> help_sections(const Command& command);

// A command that only groups others shows the first example of each.
std::vector<std::string> examples_of(const Command& command);
// Indented, and broken with backslashes so that a shell still takes it.
std::string example_text(const std::string& example, std::size_t width);

// What `--help` prints for the command that the user calls as `path`.
std::string help_text(const Command& command, const std::string& path);

}  // namespace berth
