// The registry of commands. Each is defined in the file of its name.
#pragma once

#include "cli/command.h"

namespace berth {

// `berth` itself, with every command under it.
Command berth_program();

Command apply_command();
Command backup_command();
Command capacity_command();
Command completion_command();
Command doctor_command();
Command explain_command();
Command export_command();
Command forecast_command();
Command generate_command();
Command guard_command();
Command history_command();
Command host_command();
Command import_command();
Command init_command();
Command manual_command(const std::string& version);
Command place_command();
Command plan_command();
Command power_command();
Command scale_command();
Command serve_command();
Command simulate_command();
Command snapshot_command();
Command token_command();
Command tune_command();
Command upgrade_command();

}  // namespace berth
