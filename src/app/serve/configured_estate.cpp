#include "app/serve/configured_estate.h"

#include "app/host_sensors.h"
#include "app/serve/scaling_duty.h"
#include "app/serve/upgrade_duty.h"

namespace berth::serve {

Estate configured_estate(const ServeConfig& config) {
  Estate estate{.state = config.state, .services = {config.settings, configured_scaling(config.file)}};
  for (const ServedCluster& cluster : config.clusters) {
    Cluster parts = cluster.config.connect();
    HostSensors(cluster.config).equip(parts);
    estate.clusters.push_back(
        {.name = cluster.config.cluster,
         .platform = std::string(cluster.config.platform.name),
         .settings = cluster.settings,
         .open = [own = cluster.config] { return open_configured(own, Access::kReadWrite); },
         .upgrades = configured_upgrades(cluster.config)});
  }
  return estate;
}

}  // namespace berth::serve
