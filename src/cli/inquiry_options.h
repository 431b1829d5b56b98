// What the commands that ask about a snapshot share: reading it, the planner's flags, and answering.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/live_cluster.h"
#include "cli/command.h"
#include "report/answers/answers.h"

namespace berth {

Positional snapshot_positional();

// Every flag that `read_plan_flags` reads.
std::vector<Option> plan_options();
Option spare_hosts_option();
Option hot_cpu_option();
Option placement_option();
Option top_option();

// Throws an InputError, which says how to get either, if there is no SNAPSHOT and no berth.toml.
void require_snapshot_or_config(const std::optional<std::string>& path, const Arguments& args);
// The configured cluster, to read only. Absent if there is a SNAPSHOT to read instead.
std::optional<LiveCluster> open_cluster_unless(const std::optional<std::string>& path, const Arguments& args);

Snapshot read_cluster(const Cluster& cluster, const Console& console, std::vector<std::string>& warnings);

// These read a snapshot, and --spare-hosts, which every such command takes. A live one begins from [plan].
Inquiry open_live_inquiry(LiveCluster& live, const Arguments& args, const Console& console);
Inquiry open_file_inquiry(const std::string& path, const Arguments& args);
Inquiry open_inquiry(const std::optional<std::string>& path, const Arguments& args, const Console& console);
void read_plan_flags(const Arguments& args, Inquiry& inquiry);
double read_hot_cpu(const Arguments& args, double usual);
// --placement and --weights.
void read_placement(const Arguments& args, PlanSettings& settings);
// How many hosts to list.
std::size_t read_top(const Arguments& args);

// The warnings come last, where they stay in view.
void print_answer(const std::string& answer, const Inquiry& inquiry, Console& console);

}  // namespace berth
