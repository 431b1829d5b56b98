#include "platforms/proxmox/ha.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/numbers.h"
#include "platforms/proxmox/fields.h"

namespace berth::proxmox {
namespace {

// "100" for "vm:100" or "ct:100".
std::string guest_of(const std::string& service) { return service.substr(service.find(':') + 1); }

void add_service(const JsonValue& entry, HaStatus& status) {
  const std::string wanted = text_at(entry, "request_state");
  if (wanted == "ignored") return;
  status.services[guest_of(member(entry, "sid").name())] = {
      .node = text_at(entry, "node"),
      .state = text_at(entry, "crm_state"),
      .should_run = wanted == "started" || wanted == "enabled",
      .group = text_at(entry, "group"),
      .fails_back = flag_at(entry, "failback", true),
      .may_be_balanced = flag_at(entry, "auto-rebalance", true)};
}

// From "pve1:2,pve2".
std::map<std::string, double> read_priorities(const JsonValue& nodes) {
  std::map<std::string, double> priorities;
  for (const std::string& entry : split(nodes.text(), ", ")) {
    const std::size_t colon = entry.find(':');
    const std::optional<double> priority =
        colon == std::string::npos ? 0 : plain_number(entry.substr(colon + 1));
    if (!priority) nodes.fail("has a priority that is not a number");
    priorities[entry.substr(0, colon)] = *priority;
  }
  return priorities;
}

HaRule read_rule(const JsonValue& entry, const HaStatus& status) {
  HaRule rule{.name = "ha:" + member(entry, "rule").name(), .strict = flag_at(entry, "strict")};
  for (const std::string& service : split(member(entry, "resources").text(), ", ")) {
    if (status.service(guest_of(service)) != nullptr) rule.guests.insert(guest_of(service));
  }
  const std::string_view type = member(entry, "type").text();
  const std::string affinity = text_at(entry, "affinity");
  if (type == "node-affinity" && affinity != "negative") {
    rule.kind = HaRule::Kind::kNodes;
    rule.priorities = read_priorities(member(entry, "nodes"));
  }
  if (type == "resource-affinity" && affinity == "positive") rule.kind = HaRule::Kind::kTogether;
  if (type == "resource-affinity" && affinity == "negative") rule.kind = HaRule::Kind::kApart;
  return rule;
}

void add_rules(Api& api, const HaStatus& status, std::vector<HaRule>& rules,
               std::vector<std::string>& warnings) {
  try {
    api.get("/cluster/ha/rules", {}, [&](const JsonValue& entries) {
      for (const JsonValue& entry : entries.items()) {
        if (flag_at(entry, "disable")) continue;
        if (entry.find("errors")) {
          warnings.push_back(
              fmt::format("the HA rule {} conflicts with another, so Proxmox and Berth ignore it",
                          text_at(entry, "rule")));
        } else {
          rules.push_back(read_rule(entry, status));
        }
      }
    });
  } catch (const Rejection& rejection) {
    if (!rejection.is_unknown_call()) throw;  // Rules came with Proxmox VE 9.
  }
}

void add_groups(Api& api, const HaStatus& status, std::vector<HaRule>& rules) {
  std::map<std::string, std::set<std::string>> members;
  for (const auto& [guest, service] : status.services) {
    if (!service.group.empty()) members[service.group].insert(guest);
  }
  if (members.empty()) return;
  try {
    api.get("/cluster/ha/groups", {}, [&](const JsonValue& entries) {
      for (const JsonValue& entry : entries.items()) {
        const std::string name = member(entry, "group").name();
        rules.push_back({.name = "ha-group:" + name,
                         .kind = HaRule::Kind::kNodes,
                         .guests = members[name],
                         .priorities = read_priorities(member(entry, "nodes")),
                         .strict = flag_at(entry, "restricted"),
                         .fails_back = !flag_at(entry, "nofailback")});
      }
    });
  } catch (const Rejection& rejection) {
    if (!rejection.says("migrated to rules")) throw;
  }
}

}  // namespace

const HaService* HaStatus::service(const std::string& guest) const {
  const auto found = services.find(guest);
  return found == services.end() ? nullptr : &found->second;
}

HaStatus read_ha_status(Api& api) {
  return api.get("/cluster/ha/status/current", {}, [](const JsonValue& entries) {
    HaStatus status;
    bool quorate = false;
    for (const JsonValue& entry : entries.items()) {
      const std::string_view type = member(entry, "type").text();
      if (type == "quorum") quorate = flag_at(entry, "quorate");
      if (type == "master") status.last_round = time_at(entry, "timestamp");
      if (type == "fencing") status.disarmed = text_at(entry, "armed-state").starts_with("disarm");
      if (type == "service") add_service(entry, status);
      if (type == "lrm" && mentions(text_at(entry, "status"), "(maintenance mode"))
        status.nodes_in_maintenance.insert(member(entry, "node").name());
    }
    if (!quorate) entries.fail("does not show quorum");
    return status;
  });
}

std::vector<HaRule> read_ha_rules(Api& api, const HaStatus& status, std::vector<std::string>& warnings) {
  std::vector<HaRule> rules;
  if (status.services.empty()) return rules;
  add_rules(api, status, rules, warnings);
  add_groups(api, status, rules);
  std::ranges::sort(rules, {}, &HaRule::name);
  return rules;
}

bool read_own_balancer(Api& api) {
  return api.get("/cluster/options", {}, [](const JsonValue& options) {
    if (options.kind() != JsonKind::kObject) options.fail("is not an object");
    const auto scheduler = options.find("crs");
    if (!scheduler) return false;
    if (scheduler->kind() == JsonKind::kObject) return flag_at(*scheduler, "ha-auto-rebalance");
    return is_yes(properties(scheduler->text(), "ha")["ha-auto-rebalance"]);
  });
}

std::set<std::string> companions(const std::vector<HaRule>& rules, const std::string& guest) {
  std::set<std::string> party{guest};
  // HA merges the rules that share a guest.
  for (std::size_t known = 0; known < party.size();) {
    known = party.size();
    for (const HaRule& rule : rules) {
      if (rule.kind == HaRule::Kind::kTogether &&
          std::ranges::any_of(rule.guests, [&](const std::string& other) { return party.contains(other); }))
        party.insert(rule.guests.begin(), rule.guests.end());
    }
  }
  party.erase(guest);
  return party;
}

}  // namespace berth::proxmox
