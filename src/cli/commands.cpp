#include "cli/commands.h"

#include <utility>

#include "cli/help.h"

namespace berth {
namespace {

// By job, in the order that the help lists them.
std::vector<Command> all_commands() {
  std::vector<Command> all;
  const auto add = [&all](const char* job, std::vector<Command> commands) {
    for (Command& command : commands) {
      command.group = job;
      all.push_back(std::move(command));
    }
  };
  add("Set up", {init_command(), doctor_command()});
  add("Ask about a cluster", {plan_command(), place_command(), explain_command(), capacity_command(),
                              power_command(), snapshot_command(), history_command()});
  add("Change a cluster", {apply_command(), host_command(), upgrade_command(), guard_command()});
  add("Forecast and scale services", {forecast_command(), scale_command()});
  add("Run as a service", {serve_command(), token_command(), backup_command()});
  add("Replay traces",
      {simulate_command(), tune_command(), export_command(), import_command(), generate_command()});
  add("For the shell", {completion_command(), manual_command(BERTH_VERSION)});
  return all;
}

ExitStatus run_without_command(const Arguments& args, Console& console) {
  console.out << (args.has("--version") ? "berth " BERTH_VERSION "\n" : help_text(berth_program(), "berth"));
  return ExitStatus::kDone;
}

}  // namespace

Command berth_program() {
  return {.name = "berth",
          .summary = "Berth, a predictive resource manager for VM fleets",
          .footer = "'berth help COMMAND' says more about each. The first two examples need no set-up.",
          .examples = {"berth simulate", "berth serve --demo",
                       "berth init proxmox pve1.example.com && berth plan"},
          .options = {{.name = "--version", .help = "Show the version", .alias = "-V"}},
          .subcommands = all_commands(),
          .run = run_without_command};
}

}  // namespace berth
