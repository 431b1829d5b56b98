#include "cli/upgrade_command.h"

#include "cli/commands.h"

namespace berth {

Command upgrade_command() {
  std::vector<Command> subcommands;
  subcommands.push_back(upgrade_inventory_command());
  subcommands.push_back(upgrade_plan_command());
  subcommands.push_back(upgrade_run_command());
  subcommands.push_back(upgrade_status_command());
  subcommands.push_back(upgrade_clear_command());
  subcommands.push_back(upgrade_resume_command());
  subcommands.push_back(upgrade_predict_command());
  subcommands.push_back(upgrade_replay_command());
  return {.name = "upgrade",
          .summary = "Fit host upgrades into maintenance windows, and run them",
          .subcommands = std::move(subcommands)};
}

}  // namespace berth
