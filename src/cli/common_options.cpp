#include "cli/common_options.h"

#include "simulate/generate/scenarios.h"

namespace berth {

Option config_option() {
  return {.name = "--config",
          .value = "FILE",
          .help =
              "The cluster's berth.toml (default: $BERTH_CONFIG, or the one in the working folder, "
              "~/.config/berth or /etc/berth)"};
}

std::optional<std::filesystem::path> config_path(const Arguments& args) { return args.text("--config"); }

Option json_option() { return {.name = "--json", .help = "Print one JSON document instead of text"}; }

Option all_option() { return {.name = "--all", .help = "Print long lists in full"}; }

Option yes_option() { return {.name = "--yes", .help = "Go ahead without asking", .alias = "-y"}; }

Option report_option() {
  return {.name = "--report", .value = "FILE.html", .help = "Write a self-contained page with charts"};
}

Option force_option(const std::string& what) { return {.name = "--force", .help = "Replace " + what}; }

void refuse_to_replace(const std::filesystem::path& file, const Arguments& args) {
  std::error_code unseen;
  if (std::filesystem::exists(std::filesystem::symlink_status(file, unseen)) && !args.has("--force"))
    throw InputError(file.string(), "exists already; choose another name, or replace it with --force");
}

Option threads_option() {
  return {.name = "--threads", .value = "N", .help = "How many replays run at once (default: one per core)"};
}

unsigned read_threads(const Arguments& args) {
  return static_cast<unsigned>(args.whole_number("--threads", 1, 1024).value_or(0));
}

Option move_budget_option(const std::string& usual) {
  return {.name = "--move-budget",
          .value = "SHARE",
          .help = "The share of running VMs that may migrate per day (default: " + usual + ")"};
}

Option scenario_option(const std::string& help) {
  return {.name = "--scenario", .value = "NAME", .help = help, .choices = names_of(scenarios())};
}

}  // namespace berth
