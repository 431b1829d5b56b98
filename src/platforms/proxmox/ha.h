// What the HA manager is in charge of, and the rules that it follows.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "platforms/proxmox/api.h"

namespace berth::proxmox {

// The HA manager takes in every request in its next round, and makes one each 10 seconds.
inline constexpr Millis kLongestHaDelay = 90 * kSecond;

struct HaService {
  std::string node;
  std::string state;  // Empty until the manager has taken it on.
  bool should_run = false;
  std::string group;
  bool fails_back = true;
  bool may_be_balanced = true;

  bool moving() const { return state == "migrate" || state == "relocate"; }
  bool at_rest() const { return state == "started" || state == "stopped"; }
  std::string state_text() const { return "is in the HA state " + (state.empty() ? "queued" : state); }
};

struct HaStatus {
  std::map<std::string, HaService> services;  // By guest, without those that it is told to ignore.
  std::set<std::string> nodes_in_maintenance;
  std::optional<Millis> last_round;  // Of the manager, by the cluster's clock.
  bool disarmed = false;

  const HaService* service(const std::string& guest) const;
};

// A rule of Proxmox VE 9, or a group of Proxmox VE 8.
struct HaRule {
  enum class Kind : std::uint8_t { kNodes, kTogether, kApart, kUnknown };

  std::string name;
  Kind kind = Kind::kUnknown;
  std::set<std::string> guests;
  std::map<std::string, double> priorities;  // By node.
  bool strict = false;
  bool fails_back = true;
};

HaStatus read_ha_status(Api& api);

// Those in force.
std::vector<HaRule> read_ha_rules(Api& api, const HaStatus& status, std::vector<std::string>& warnings);

// Whether Proxmox balances HA guests by itself.
bool read_own_balancer(Api& api);

// The other guests that HA moves when it moves this one.
std::set<std::string> companions(const std::vector<HaRule>& rules, const std::string& guest);

}  // namespace berth::proxmox
