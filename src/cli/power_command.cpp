#include "app/host_sensors.h"
#include "cli/commands.h"
#include "cli/inquiry_options.h"
#include "report/host_power.h"

namespace berth {
namespace {

ExitStatus power(const Arguments& args, Console& console) {
  const LiveCluster live = open_cluster(config_path(args), Access::kReadOnly);
  std::vector<std::string> warnings;
  live.cluster.inventory->snapshot(Inventory::Look::kThorough, warnings);
  const std::vector<HostPower>& hosts = live.sensors->findings();
  console.out << (args.has("--json") ? host_power_json(live.name, hosts, warnings) : host_power_text(hosts));
  for (const std::string& warning : warnings) console.warn(warning);
  return ExitStatus::kDone;
}

}  // namespace

Command power_command() {
  return {.name = "power",
          .summary = "List each host's power state, watts, health and power curve",
          .footer =
              "Nothing is switched. Each run saves a reading of watts, to which the curves are fitted.\n\n"
              "Example:\n"
              "  berth power --config lab.toml",
          .options = {config_option(), json_option()},
          .run = power};
}

}  // namespace berth
