#include "cli/upgrade_command.h"

#include "cli/commands.h"
#include "config/upgrade_config.h"
#include "formats/values.h"

namespace berth {

Command upgrade_command() {
  return {.name = "upgrade",
          .summary = "Fit host upgrades into maintenance windows, and run them",
          .subcommands = {upgrade_inventory_command(), upgrade_plan_command(), upgrade_run_command(),
                          upgrade_status_command(), upgrade_clear_command(), upgrade_resume_command(),
                          upgrade_predict_command(), upgrade_replay_command()}};
}

double read_slo(const Arguments& args, double usual) {
  return args.parsed("--slo", [](const std::string& text) { return checked_slo(parse_share(text)); })
      .value_or(usual);
}

}  // namespace berth
