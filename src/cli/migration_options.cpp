#include "cli/migration_options.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/values.h"
#include "report/answers/wording.h"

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
  std::vector<std::string> names;
  for (const CopyMode mode : {CopyMode::kPreCopy, CopyMode::kPostCopy, CopyMode::kHybrid})
    names.emplace_back(copy_mode_name(mode));
  if (const auto name = args.choice("--copy-mode", names)) {
    settings.mode = static_cast<CopyMode>(std::ranges::find(names, *name) - names.begin());
  }
  settings.downtime_limit_ms =
      args.parsed("--downtime-limit", parse_duration).value_or(settings.downtime_limit_ms);
  if (settings.downtime_limit_ms == 0) throw InputError("--downtime-limit", "must be at least 1ms");
  return settings;
}

}  // namespace berth
