// What is to be upgraded, when that is allowed, and how far it has come.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.h"
#include "base/units.h"
#include "decide/plan/settings.h"
#include "decide/upgrade/stretch.h"
#include "predict/duration/estimate.h"
#include "predict/lifetime/survival_curve.h"
#include "predict/migration.h"

namespace berth {

struct Upgrade {
  HostId host;
  std::string type;
  std::string version;
  int priority = 0;                        // Higher goes first.
  std::vector<std::string> prerequisites;  // Types that go first, where the host has them pending.
  std::vector<std::string> subsumes;       // Types that it makes needless on its host.
  std::optional<Millis> deadline;
  std::optional<Millis> last_run;  // Of this type on this host.
  bool reboot = true;              // One reboot follows all of a visit's upgrades.
  DurationEstimate duration;       // Of its command alone.
};

// A version on one hardware model. Its first host is the canary.
struct Release {
  std::string type;
  std::string version;
  std::string model;

  auto operator<=>(const Release&) const = default;
};

struct CampaignHost {
  std::string model;
  std::string group;                 // Its rack, unless it is given another. Empty for none.
  bool votes = false;                // For the cluster's quorum.
  bool storage = false;              // Only one such host is down at a time.
  bool runs_berth = false;           // It goes last, and only if Berth can hand over.
  bool in_repair = false;            // It counts as down, and gets no upgrade.
  std::optional<Millis> busy_until;  // A visit to it is under way, and should end then.
};

// What becomes of a VM that cannot migrate live, when its host is upgraded.
enum class VmMaintenance : std::uint8_t { kBlock, kStopAndStart, kColdMigrate };

// In the order of VmMaintenance.
inline constexpr std::array<std::string_view, 3> kMaintenanceNames{"block", "stop-and-start", "cold-migrate"};

struct CampaignVm {
  VmMaintenance maintenance = VmMaintenance::kBlock;
  SurvivalCurve survival;  // From the campaign's `now`.
};

// The cluster's CPU use to come, as multiples of the snapshot's. It is 1 outside the steps.
struct LoadOutlook {
  Millis begin = 0;
  Millis step_ms = kHour;
  std::vector<double> factors;
};

struct Campaign {
  Millis now = 0;
  std::vector<Upgrade> upgrades;
  IdVector<HostId, CampaignHost> hosts;  // One for each host of the snapshot.
  IdVector<VmId, CampaignVm> vms;        // May be shorter than the snapshot's list.
  std::vector<Stretch> windows;          // In order. The first may have begun.
  // When each release's canary succeeded, or kNever while it is under way.
  std::map<Release, Millis> canaries;
  LoadOutlook load;
  RefusedMoves refused;
};

struct UpgradeSettings {
  double slo = 0.95;               // The chance that a visit ends inside its window.
  std::size_t max_down = 1;        // Hosts down at once, those in repair or failed included.
  double group_share = 0.25;       // The share of a group that may be down at once, though always one host.
  std::size_t groups_at_once = 0;  // How many groups may have a host down. Zero for any number.
  std::size_t spare_hosts = 1;     // Failures that the hosts left up must have room for.
  std::size_t witnesses = 0;       // Votes for the quorum that are no host's.
  bool canaries = true;
  Millis soak_ms = kHour;              // From a canary's success to the next host of its release.
  Millis checks_ms = kMinute;          // Reading versions back and passing the gates.
  Millis vm_restart_ms = 3 * kMinute;  // Shutting a VM down and starting it again.
  Millis exit_wait_ms = 10 * kMinute;  // How long a drain may wait for a VM to end by itself.
  bool can_wake = false;               // Berth may power sleeping hosts on.
  bool can_hand_over = false;
  double hot_cpu = 0.85;
  MigrationSettings migration;

  // Each of these is what Berth adds to a plain schedule. They are off only for comparisons.
  bool budget_sums = true;  // Otherwise each upgrade's bound is added up.
  bool share_rack_errors = true;
  bool cheap_hosts_first = true;  // Otherwise hosts of equal priority go in their listed order.
  bool drain_to_upgraded = true;
  bool use_lifetimes = true;  // Lets short-lived VMs end, and gathers long-lived ones.
  bool use_troughs = true;
};

}  // namespace berth
