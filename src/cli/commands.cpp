#include "cli/commands.h"

#include "cli/help.h"

namespace berth {
namespace {

// In the order that the help lists them.
std::vector<Command> all_commands() {
  std::vector<Command> commands;
  commands.push_back(init_command());
  commands.push_back(doctor_command());
  commands.push_back(snapshot_command());
  commands.push_back(plan_command());
  commands.push_back(apply_command());
  commands.push_back(history_command());
  commands.push_back(backup_command());
  commands.push_back(host_command());
  commands.push_back(place_command());
  commands.push_back(explain_command());
  commands.push_back(capacity_command());
  commands.push_back(power_command());
  commands.push_back(guard_command());
  commands.push_back(upgrade_command());
  commands.push_back(scale_command());
  commands.push_back(token_command());
  commands.push_back(serve_command());
  commands.push_back(forecast_command());
  commands.push_back(simulate_command());
  commands.push_back(tune_command());
  commands.push_back(export_command());
  commands.push_back(generate_command());
  commands.push_back(import_command());
  commands.push_back(completion_command());
  commands.push_back(manual_command(BERTH_VERSION));
  return commands;
}

ExitStatus run_without_command(const Arguments& args, Console& console) {
  console.out << (args.has("--version") ? "berth " BERTH_VERSION "\n" : help_text(berth_program(), "berth"));
  return ExitStatus::kDone;
}

}  // namespace

Command berth_program() {
  return {.name = "berth",
          .summary = "Berth, a predictive resource manager for VM fleets",
          .footer = "Try 'berth simulate', which needs no input. Every command takes --help.",
          .options = {{.name = "--version", .help = "Show the version"}},
          .subcommands = all_commands(),
          .run = run_without_command};
}

}  // namespace berth
