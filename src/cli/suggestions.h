// What the user may have meant by a word that a command does not know.
#pragma once

#include <string>

#include "cli/command.h"

namespace berth {

// A command under `parent` that is spelt alike, or else the whole lines that use the word somewhere in
// `program`, such as "berth upgrade status" or "berth plan --drain".
Names commands_like(const std::string& word, const Command& parent, const Command& program);

Names options_like(const std::string& word, const Command& command);

}  // namespace berth
