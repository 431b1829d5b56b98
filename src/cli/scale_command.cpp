#include "cli/scale_command.h"

#include "cli/commands.h"

namespace berth {

Command scale_command() {
  std::vector<Command> subcommands;
  return {.name = "scale",
          .summary = "Scale services ahead of their load",
          .subcommands = std::move(subcommands)};
}

}  // namespace berth
