// Completing a command line from the table of commands.
#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace berth {

struct Completions {
  struct Word {
    std::string text;
    std::string help;
  };
  std::vector<Word> words;
  bool files = false;  // The shell should offer paths instead.
};

// What the last word of `line` may become. The line begins with the program's name and ends at the cursor.
Completions complete(const Command& program, const std::string& line);

}  // namespace berth
