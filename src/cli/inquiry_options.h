// What the commands that ask about a snapshot share: reading it, the planner's flags, and answering.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "report/answers/answers.h"

namespace berth {

Positional snapshot_positional();

// Every flag that `read_plan_flags` reads.
std::vector<Option> plan_options();
Option spare_hosts_option();
Option hot_cpu_option();
Option top_option();
Option all_option();
Option json_option();

// Reads the snapshot, and --spare-hosts, which every such command takes.
Inquiry open_inquiry(const std::optional<std::string>& path, const Arguments& args);
void read_plan_flags(const Arguments& args, Inquiry& inquiry);
void read_hot_cpu(const Arguments& args, PlanSettings& settings);
// How many hosts to list.
std::size_t read_top(const Arguments& args);

// The warnings come last, where they stay in view.
void print_answer(const std::string& answer, const Inquiry& inquiry, Console& console);

}  // namespace berth
