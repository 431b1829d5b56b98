#include "cli/commands.h"
#include "cli/inquiry_options.h"
#include "formats/snapshot_writer.h"

namespace berth {
namespace {

ExitStatus snapshot(const Arguments& args, Console& console) {
  const LiveCluster live = open_cluster(config_path(args), Access::kReadOnly);
  Inquiry inquiry;
  inquiry.snapshot = live.cluster.inventory->snapshot(Inventory::Look::kThorough, inquiry.warnings);
  print_answer(snapshot_json(inquiry.snapshot), inquiry, console);
  return ExitStatus::kDone;
}

}  // namespace

Command snapshot_command() {
  return {.name = "snapshot",
          .summary = "Print the configured cluster as JSON",
          .footer =
              "Nothing is changed. The snapshot has the overrides and rules of berth.toml, and no secret.\n\n"
              "Examples:\n"
              "  berth snapshot > cluster.json\n"
              "  berth snapshot --config lab.toml | berth plan - --drain pve2",
          .options = {config_option(),
                      {.name = "--json", .help = "Changes nothing: it is always JSON", .hidden = true}},
          .run = snapshot};
}

}  // namespace berth
