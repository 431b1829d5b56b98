#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/inquiry_options.h"
#include "formats/snapshot/snapshot_writer.h"

namespace berth {
namespace {

ExitStatus snapshot(const Arguments& args, Console& console) {
  const LiveCluster live = open_cluster(config_path(args), Access::kReadOnly);
  std::vector<std::string> warnings;
  console.out << snapshot_json(read_cluster(live.cluster, console, warnings)) << std::flush;
  console.warn_all(warnings);
  return ExitStatus::kDone;
}

}  // namespace

Command snapshot_command() {
  return {
      .name = "snapshot",
      .summary = "Print the configured cluster as JSON",
      .footer = "Nothing is changed. The snapshot has the overrides and rules of berth.toml, and no secret.",
      .examples = {"berth snapshot > cluster.json",
                   "berth snapshot --config lab.toml | berth plan - --drain pve2"},
      .options = {config_option(),
                  {.name = "--json", .help = "Changes nothing: it is always JSON", .hidden = true}},
      .run = snapshot};
}

}  // namespace berth
