#include "app/live_cluster.h"

#include <utility>

#include "app/configured_inventory.h"
#include "config/config.h"
#include "store/tuned_weights.h"

namespace berth {
namespace {

Records open_records(const StatePlace& place, Access access) {
  if (!place.postgres.empty()) return {.database = std::make_shared<Database>(place)};
  const std::filesystem::path& file = place.file;
  try {
    return {.database = std::make_shared<Database>(file)};
  } catch (const InputError& error) {
    // A file that is there may say that a host is closed, which no plan may overlook.
    std::error_code unseen;
    if (access == Access::kReadWrite || std::filesystem::exists(file, unseen)) {
      throw StorageError(
          std::string("cannot use the state file, where Berth keeps its history and journal: ") +
          error.what() + "; mend it, or set `state` in berth.toml to another file");
    }
    return {.database = std::make_shared<Database>(":memory:"), .failure = error.what()};
  }
}

LiveCluster assemble(const Config& config, Cluster cluster, Access access, std::function<Millis()> clock) {
  const auto sensors = std::make_shared<HostSensors>(config);
  sensors->equip(cluster);

  const Records records = open_records(config.state, access);
  cluster.inventory =
      std::make_shared<ConfiguredInventory>(config, cluster, records, sensors, std::move(clock));
  PlanSettings plan = config.plan;
  plan.weights = tuned_weights(*records.database, config.cluster);

  return {.name = config.cluster,
          .platform = std::string(config.platform.name),
          .records = records.database,
          .cluster = std::move(cluster),
          .plan = std::move(plan),
          .apply = config.apply,
          .sensors = sensors};
}

}  // namespace

LiveCluster open_configured(const Config& config, Access access) {
  return assemble(config, config.connect(), access, wall_clock);
}

LiveCluster open_connected(const Config& config, Cluster cluster, std::function<Millis()> clock) {
  return assemble(config, std::move(cluster), Access::kReadWrite, std::move(clock));
}

LiveCluster open_cluster(const std::optional<std::filesystem::path>& config, Access access) {
  return open_configured(load_config(config), access);
}

}  // namespace berth
