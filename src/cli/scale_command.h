// The commands under `berth scale`. Each is defined in the file of its name.
#pragma once

#include "cli/command.h"

namespace berth {

Command scale_init_command();
Command scale_replay_command();
Command scale_run_command();

}  // namespace berth
