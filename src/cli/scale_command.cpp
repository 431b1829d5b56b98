#include "cli/scale_command.h"

#include "cli/commands.h"

namespace berth {

Command scale_command() {
  return {.name = "scale",
          .summary = "Scale services ahead of their load",
          .subcommands = {scale_init_command(), scale_run_command(), scale_replay_command()}};
}

}  // namespace berth
