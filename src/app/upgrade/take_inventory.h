// Asks every host what it has pending, and writes the table that campaigns are planned from.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "app/live_cluster.h"
#include "config/rollout_config.h"

namespace berth {

struct UpgradeInventory {
  using Cells = std::map<std::string, std::string>;  // By column.

  std::vector<std::string> columns{"host", "type", "version"};
  std::vector<Cells> rows;
  std::size_t hosts = 0;
  std::vector<std::string> silences;  // Why a host's answer for a type is missing. Its old rows are kept.
  std::vector<std::tuple<std::string, std::string, std::string>> found;  // Host, type and version.
};

// The old table gives the rows of types that have no inventory command, and the cells that the operator
// has added to upgrades that are still pending. It need not exist. A host that `visits` show to be
// under upgrade is not asked, since an inventory command may change what its upgrade goes by.
UpgradeInventory take_inventory(const Snapshot& snapshot, const RolloutConfig& rollout,
                                const std::filesystem::path& old_table, std::span<const VisitRecord> visits);

std::string inventory_csv(const UpgradeInventory& inventory);

// A host that lacks an upgrade again, as after a reinstall, would otherwise never be given it. Returns
// how many there were. Throws Blocked if there are any, and another process is acting on the cluster.
std::size_t reopen_found_upgrades(LiveCluster& live, const UpgradeInventory& inventory);

}  // namespace berth
