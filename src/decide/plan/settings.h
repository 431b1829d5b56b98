#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "base/ids.h"
#include "base/units.h"
#include "decide/pack/settings.h"
#include "predict/migration.h"

namespace berth {

enum class Goal : std::uint8_t { kRelieve, kEven, kPack };

inline constexpr std::size_t kNoCap = std::numeric_limits<std::size_t>::max();

// Moves that the platform lately refused. They say nothing of where a VM could restart.
using RefusedMoves = std::set<std::pair<VmId, HostId>>;

struct PackOutlook;

struct PlanSettings {
  Goal goal = Goal::kRelieve;
  double tolerance = 0.1;  // For `even`: how far apart the hosts' shares may be.
  std::vector<HostId> drain;
  std::size_t spare_hosts = 1;  // How many hosts may fail at once.
  double hot_cpu = 0.85;        // A host that uses more of its cpus than this is hot.
  std::size_t max_moves = kNoCap;
  Millis cooldown_ms = kHour;  // A VM that moved more recently moves again only for a drain.
  bool move_stopped = false;   // Also move stopped VMs and templates.
  MigrationSettings migration;
  Millis now = 0;
  RefusedMoves refused;
  bool spread = false;  // Targets are the roomiest hosts, as for `even`, rather than the `berth` policy's.
  PackWeights weights = usual_weights();
  std::shared_ptr<const PackOutlook>
      outlook;  // What the `berth` policy needs to know. Without it, it is not used.
};

}  // namespace berth
