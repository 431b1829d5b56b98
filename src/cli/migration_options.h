// The flags that choose how VMs are migrated, for the commands that plan moves or replay them.
#pragma once

#include <vector>

#include "cli/command.h"
#include "predict/migration.h"

namespace berth {

// Every flag that `migration_settings` reads.
std::vector<Option> migration_options();

// `settings`, with what the flags change.
MigrationSettings migration_settings(const Arguments& args, MigrationSettings settings = {});

}  // namespace berth
