#include <fmt/format.h>

#include "app/live_cluster.h"
#include "app/upgrade/take_inventory.h"
#include "base/blocked.h"
#include "cli/common_options.h"
#include "cli/upgrade_command.h"
#include "config/config.h"
#include "config/upgrade_config.h"
#include "formats/files/output_file.h"
#include "report/facts.h"
#include "report/table.h"
#include "store/upgrade_journal.h"

namespace berth {
namespace {

std::string found_text(const UpgradeInventory& inventory, const std::string& path) {
  std::map<std::pair<std::string, std::string>, std::size_t> hosts;
  for (const auto& [host, type, version] : inventory.found) ++hosts[{type, version}];
  Table table{.columns = {{"Type", Align::kLeft}, {"Version", Align::kLeft}, {"Hosts"}}};
  for (const auto& [release, count] : hosts)
    table.rows.push_back({{release.first, release.second, std::to_string(count)}});
  const std::size_t kept = inventory.rows.size() - inventory.found.size();
  return paragraph(fmt::format(
             "Asked {}, and found {} pending{}. Wrote {}.", count_text(inventory.hosts, "host"),
             count_text(inventory.found.size(), "upgrade"),
             kept == 0 ? "" : fmt::format("; kept {} from before", count_text(kept, "row")), path)) +
         table_section("Found", table);
}

std::string found_json(const UpgradeInventory& inventory, const std::string& path) {
  std::vector<TextMembers> found;
  found.reserve(inventory.found.size());
  for (const auto& [host, type, version] : inventory.found)
    found.push_back({{"host", host}, {"type", type}, {"version", version}});
  return facts_json({{"file", path}, {"found", found}, {"silent", inventory.silences}});
}

ExitStatus inventory(const Arguments& args, Console& console) {
  const Config config = load_config(config_path(args));
  const RolloutConfig rollout = read_rollout_config(config);
  const std::filesystem::path path = read_upgrade_config(config).pending;
  if (path.empty()) throw InputError("set pending in [upgrade] to the file that is to list the upgrades");
  LiveCluster live = open_configured(config, Access::kReadOnly);
  OutputFile file(path);

  std::vector<std::string> warnings;
  const Snapshot snapshot = live.cluster.inventory->snapshot(Inventory::Look::kQuick, warnings);
  const UpgradeInventory found = console.during("Asking the hosts", [&] {
    return take_inventory(snapshot, rollout, path, read_campaign(*live.records, live.name).visits);
  });
  console.warn_all(found.silences);
  if (!found.silences.empty() && !args.has("--keep-silent")) {
    throw RemoteError(
        RemoteError::Kind::kUnreachable, path.string(),
        "is unchanged, since not every host has answered; --keep-silent keeps those hosts' old rows");
  }
  file.write(inventory_csv(found));
  file.commit();
  console.out << (args.has("--json") ? found_json : found_text)(found, path.string());
  try {
    if (const std::size_t again = reopen_found_upgrades(live, found); again > 0)
      console.warn(count_text(again, "upgrade") + " that Berth had done turned out to be pending again");
  } catch (const Blocked& busy) {
    console.warn(
        fmt::format("some of these count as done, until an inventory can correct that: {}", busy.what()));
  }
  return found.silences.empty() ? ExitStatus::kDone : ExitStatus::kBlocked;
}

}  // namespace

Command upgrade_inventory_command() {
  return {.name = "inventory",
          .summary = "Ask every host what it has pending, and write that table",
          .footer =
              "It runs the inventory commands of [upgrade.commands]. Unless every host answers, the table "
              "is left as it was.",
          .examples = {"berth upgrade inventory && berth upgrade plan"},
          .options = {config_option(),
                      {.name = "--keep-silent",
                       .help = "Keep the old rows of hosts that do not answer, and exit with 1"},
                      json_option()},
          .run = inventory};
}

}  // namespace berth
