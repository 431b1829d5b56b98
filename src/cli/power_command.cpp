#include "app/host_sensors.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/inquiry_options.h"
#include "report/host_power.h"

namespace berth {
namespace {

ExitStatus power(const Arguments& args, Console& console) {
  const LiveCluster live = open_cluster(config_path(args), Access::kReadOnly);
  std::vector<std::string> warnings;
  read_cluster(live.cluster, console, warnings);
  const std::vector<HostPower>& hosts = live.sensors->findings();
  console.out << (args.has("--json") ? host_power_json(live.name, hosts, warnings) : host_power_text(hosts));
  console.warn_all(warnings);
  return ExitStatus::kDone;
}

}  // namespace

Command power_command() {
  return {.name = "power",
          .summary = "List each host's power state, watts, health and power curve",
          .footer = "Nothing is switched. Each run saves a reading of watts, to which the curves are fitted.",
          .examples = {"berth power --config lab.toml"},
          .options = {config_option(), json_option()},
          .run = power};
}

}  // namespace berth
