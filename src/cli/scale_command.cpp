#include "cli/scale_command.h"

#include "cli/commands.h"

namespace berth {

Command scale_command() {
  std::vector<Command> subcommands;
  subcommands.push_back(scale_init_command());
  subcommands.push_back(scale_run_command());
  subcommands.push_back(scale_replay_command());
  return {.name = "scale",
          .summary = "Scale services ahead of their load",
          .subcommands = std::move(subcommands)};
}

}  // namespace berth
