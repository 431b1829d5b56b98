#include "app/serve/demo/simulated_source.h"

#include <fmt/core.h>

#include <array>

#include "app/serve/demo/demo_duties.h"
#include "config/config.h"
#include "config/toml_document.h"

namespace berth::serve {
namespace {

constexpr const char* kPlatform = "simulated";

Config config_for(const std::string& name, const std::filesystem::path& records) {
  static constexpr std::array kPlatforms{PlatformInfo{.name = kPlatform}};
  const std::string text =
      fmt::format("cluster = '{}'\nstate = '{}'\n[{}]\n", name, records.filename().string(), kPlatform);
  return read_config(parse_toml(text, "the demo's configuration"), records.parent_path(), kPlatforms);
}

}  // namespace

ClusterSource simulated_source(const std::string& name, const std::shared_ptr<LivingCluster>& cluster,
                               const LoopSettings& settings, const std::filesystem::path& records,
                               const ServiceClock& clock) {
  const auto open = [cluster, config = config_for(name, records), now = clock.now] {
    LiveCluster live = open_connected(config, cluster->parts(), now);
    // Nobody reads these records after a crash.
    live.records->run("PRAGMA synchronous = OFF");
    live.records->run("PRAGMA journal_mode = MEMORY");
    return live;
  };
  return {.name = name,
          .platform = kPlatform,
          .settings = settings,
          .open = open,
          .upgrades = [clock](LiveCluster& live) { return demo_upgrades(live, clock); }};
}

}  // namespace berth::serve
