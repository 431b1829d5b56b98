// The flags that mean the same in every command that takes them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "cli/command.h"

namespace berth {

Option config_option();
std::optional<std::filesystem::path> config_path(const Arguments& args);

Option json_option();
Option all_option();
Option yes_option();
Option report_option();

// Lets the command replace `what`.
Option force_option(const std::string& what);
// Throws InputError if there is something at `file`, and no --force.
void refuse_to_replace(const std::filesystem::path& file, const Arguments& args);

Option threads_option();
// Zero stands for one per core.
unsigned read_threads(const Arguments& args);

Option move_budget_option(const std::string& usual);
Option scenario_option(const std::string& help);

}  // namespace berth
