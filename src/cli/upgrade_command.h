// The commands under `berth upgrade`. Each is defined in the file of its name.
#pragma once

#include "cli/command.h"

namespace berth {

Command upgrade_inventory_command();
Command upgrade_plan_command();
Command upgrade_predict_command();
Command upgrade_replay_command();
Command upgrade_run_command();

// With `run`.
Command upgrade_clear_command();
Command upgrade_resume_command();
Command upgrade_status_command();

// The share of upgrades that should end in time, from --slo.
double read_slo(const Arguments& args, double usual);

}  // namespace berth
