#include "cli/migration_options.h"

#include <fmt/core.h>

#include "formats/plan_reader.h"
#include "formats/values.h"

namespace berth {

std::vector<Option> migration_options() {
  return {{.name = "--copy-mode",
           .value = "pre|post|hybrid",
           .help = "pre (default) copies a VM's memory before it switches hosts; post switches first, and "
                   "loses the VM if either host then fails; hybrid turns to post when pre cannot keep up"},
          {.name = "--downtime-limit",
           .value = "DURATION",
           .help = fmt::format("Pre-copy pauses a VM once the rest can be sent in this time (default: {}ms)",
                               MigrationSettings().downtime_limit_ms)}};
}

MigrationSettings migration_settings(const Arguments& args, MigrationSettings settings) {
  settings.mode = args.choice_as<CopyMode>("--copy-mode", kCopyModeNames).value_or(settings.mode);
  settings.downtime_limit_ms =
      args.parsed("--downtime-limit", parse_duration).value_or(settings.downtime_limit_ms);
  if (settings.downtime_limit_ms == 0) throw InputError("--downtime-limit", "must be at least 1ms");
  return settings;
}

}  // namespace berth
