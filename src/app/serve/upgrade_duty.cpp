#include "app/serve/upgrade_duty.h"

#include <fmt/core.h>

#include <filesystem>

#include "app/serve/upgrades/setup.h"
#include "config/config.h"

namespace berth::serve {
namespace {

std::string edition_of(const std::filesystem::path& file) {
  std::error_code unseen;
  return fmt::format("{} {}", std::filesystem::last_write_time(file, unseen).time_since_epoch().count(),
                     std::filesystem::file_size(file, unseen));
}

}  // namespace

std::function<std::unique_ptr<Duty>(LiveCluster&)> configured_upgrades(const Config& config) {
  const std::optional<JsonValue> table = config.table("upgrade");
  if (!table) return {};
  UpgradeSetup setup{.upgrade = read_upgrade_config(config)};
  if (table->find("run")) setup.rollout = read_rollout_config(config);
  setup.hosts = setup.rollout.hosts;
  setup.edition = [file = setup.upgrade.pending](Millis) { return edition_of(file); };
  return [setup = std::move(setup)](LiveCluster& live) { return upgrade_duty(live, setup); };
}

}  // namespace berth::serve
