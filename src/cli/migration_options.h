// The flags that choose how VMs are migrated, for the commands that plan moves or replay them.
#pragma once

#include <vector>

#include "cli/command.h"
#include "predict/migration.h"

namespace berth {

// Every flag that `migration_settings` reads.
std::vector<Option> migration_options();

MigrationSettings migration_settings(const Arguments& args);

}  // namespace berth
