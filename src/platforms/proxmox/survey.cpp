#include "platforms/proxmox/survey.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/few_of.h"
#include "io/clock.h"
#include "platforms/proxmox/fields.h"
#include "platforms/proxmox/placement_rules.h"

namespace berth::proxmox {
namespace {

constexpr Millis kReuse = 5 * kMinute;

// Whether the node that a request was passed on to gave no answer.
bool is_silence(const RemoteError& error) {
  constexpr int kFirstProxyFault = 595;
  const auto* rejection = dynamic_cast<const Rejection*>(&error);
  return rejection != nullptr ? rejection->status() >= kFirstProxyFault
                              : error.kind() == RemoteError::Kind::kUnreachable;
}

// Lists silently omit the guests that the token may not see, whereas a host has to be known whole.
void refuse_partial_index(const Findings& found) {
  for (const auto& [guest, service] : found.ha.services) {
    if (service.state != "started" || found.index.guests.contains(guest)) continue;
    throw RemoteError(RemoteError::Kind::kBroken, kPlatform,
                      "HA runs guest " + guest + ", which the list of guests lacks");
  }
}

std::string ha_obstacle(const std::string& guest, const Findings& found) {
  const HaService* service = found.ha.service(guest);
  if (service == nullptr) return "";
  if (found.own_balancer && service->may_be_balanced) return "is left to Proxmox's own balancer";
  if (found.ha.disarmed) return "is an HA guest, and HA is disarmed";
  if (!service->at_rest() && !service->moving()) return service->state_text();
  for (const HaRule& rule : found.ha_rules) {
    if (rule.kind == HaRule::Kind::kUnknown && rule.guests.contains(guest))
      return fmt::format("is under the rule {}, of a kind that Berth does not know", rule.name);
  }
  return "";
}

// HA would move the companions too, whatever stands in their way.
void share_obstacles(Findings& found) {
  std::map<std::string, std::string> shared;
  for (const auto& [guest, service] : found.ha.services) {
    for (const std::string& other : companions(found.ha_rules, guest)) {
      const auto needs = found.needs.find(other);
      if (needs != found.needs.end() && !needs->second.obstacle.empty())
        shared[guest] =
            fmt::format("would take {} along by an HA rule, and that {}", other, needs->second.obstacle);
    }
  }
  for (auto& [guest, needs] : found.needs) {
    if (needs.obstacle.empty()) needs.obstacle = shared[guest];
  }
}

void attach_needs(Findings& found) {
  for (SnapshotVm& vm : found.snapshot.vms) {
    const GuestNeeds& needs = found.needs.at(vm.spec.name);
    vm.spec.migratable = needs.obstacle.empty();
    vm.unconfirmed = vm.unconfirmed && vm.spec.migratable;
    const auto shared = std::make_shared<VmNeeds>();
    shared->tags.assign(needs.tags.begin(), needs.tags.end());
    shared->obstacle = needs.obstacle;
    vm.spec.needs = shared;
  }
}

// A node that is off cannot be asked, and would otherwise never be worth waking. No guest moves there
// until it has answered for itself. Berth's record of known hosts cannot serve: it has nothing of a node
// that was never seen up, and leaves alone one that lists some tags, as these do for their storage.
void presume_common_tags(Snapshot& snapshot) {
  std::map<std::string, std::size_t> holders;
  std::size_t up = 0;
  for (const SnapshotHost& host : snapshot.hosts) {
    if (!is_up(host.state)) continue;
    ++up;
    for (const std::string& tag : host.spec.tags) ++holders[tag];
  }
  for (SnapshotHost& host : snapshot.hosts) {
    if (is_up(host.state)) continue;
    std::set<std::string> tags(host.spec.tags.begin(), host.spec.tags.end());
    for (const auto& [tag, count] : holders) {
      if (count == up && (tag.starts_with(bridge_tag("")) || tag.starts_with(cpu_tag("")))) tags.insert(tag);
    }
    host.spec.tags.assign(tags.begin(), tags.end());
  }
}

void warn_of_balancer(Findings& found) {
  std::vector<std::string> guests;
  for (const auto& [guest, service] : found.ha.services) {
    if (found.own_balancer && service.may_be_balanced) guests.push_back(guest);
  }
  if (!guests.empty())
    found.warnings.push_back(
        fmt::format("Proxmox's own balancer is on, so Berth never moves {}", few_of(guests)));
}

}  // namespace

Findings Survey::take(Inventory::Look look, const Move* move) {
  const bool thorough = look == Inventory::Look::kThorough;
  const Rights rights(*api_);
  rights.require_audit();
  Findings found{.index = read_index(*api_), .ha = read_ha_status(*api_)};
  refuse_partial_index(found);
  found.ha_rules = read_ha_rules(*api_, found.ha, found.warnings);
  found.own_balancer = !found.ha.services.empty() && read_own_balancer(*api_);
  found.snapshot.cluster = found.index.cluster;

  if (thorough || !recent_.duties || wall_clock() - recent_.since > kReuse) {
    recent_ = {.since = wall_clock()};
    if (api_->settings().consent.copy_local_disks) read_replicas();
    recent_.duties = read_duties(*api_, found.index);
  }
  const std::set<std::string> kept = nodes_to_keep_on(found.index, *recent_.duties);
  if (const std::string& doubt = recent_.duties->doubt; !doubt.empty())
    found.warnings.push_back("Ceph's daemons are unknown, so every node is kept on: " + doubt);
  if (move != nullptr) {
    recent_.nodes.erase(move->to);
    recent_.guests.erase(move->vm);
    for (const std::string& other : companions(found.ha_rules, move->vm)) recent_.guests.erase(other);
  }

  std::map<std::string, HostId> hosts;
  for (const auto& [name, node] : found.index.nodes) {
    hosts[name] = found.snapshot.hosts.add(describe_node(name, found));
    found.snapshot.hosts.back().spec.keep_on = kept.contains(name);
  }
  for (auto& [id, guest] : found.index.guests)
    found.snapshot.vms.add(
        describe_guest(guest, hosts.at(guest.node), thorough && rights.holds(kMigrate, id), found));
  presume_common_tags(found.snapshot);
  share_obstacles(found);
  attach_needs(found);
  add_placement_rules(found.ha_rules, found.ha, found.snapshot, found.warnings);
  warn_of_balancer(found);
  return found;
}

void Survey::read_replicas() {
  api_->get("/cluster/replication", {}, [&](const JsonValue& jobs) {
    for (const JsonValue& job : jobs.items())
      recent_.replicas[member(job, "guest").name()].insert(member(job, "target").name());
  });
}

const Survey::NodeFacts& Survey::node_facts(const std::string& name) {
  if (const auto known = recent_.nodes.find(name); known != recent_.nodes.end()) return known->second;
  NodeFacts facts = api_->get(node_path(name) + "/status", {}, [](const JsonValue& status) {
    const JsonValue cpu = member(status, "cpuinfo");
    const Mebibytes memory = bytes_at(member(status, "memory"), "total").value_or(0);
    if (memory == 0 || to_gib(memory) > limits::kGibibytes) status.fail("has no likely size of memory");
    return NodeFacts{.size = {.cpus = member(cpu, "cpus").cpus(), .memory = memory},
                     .cpu_model = fmt::to_string(fmt::join(split(member(cpu, "model").text(), " "), " "))};
  });
  // This type includes the networks of SDN.
  api_->get(node_path(name) + "/network", {{"type", "any_bridge"}}, [&](const JsonValue& bridges) {
    for (const JsonValue& bridge : bridges.items()) {
      if (flag_at(bridge, "active")) facts.bridges.push_back(member(bridge, "iface").name());
    }
  });
  return recent_.nodes[name] = std::move(facts);
}

SnapshotHost Survey::describe_node(const std::string& name, Findings& found) {
  const Node& node = found.index.nodes.at(name);
  SnapshotHost host{.spec = {.name = name}};
  std::set<std::string> tags;
  for (const auto& [id, storage] : node.storage) {
    if (storage.available || !node.online) tags.insert(storage_tag(id, storage));
  }
  for (const auto& [guest, targets] : recent_.replicas) {
    const auto listed = found.index.guests.find(guest);
    if (targets.contains(name) || (listed != found.index.guests.end() && listed->second.node == name))
      tags.insert(replica_tag(guest));
  }
  if (node.in_maintenance || found.ha.nodes_in_maintenance.contains(name))
    host.state = HostState::kMaintenance;
  if (!node.online) host.state = HostState::kFailed;
  try {
    if (node.online) {
      const NodeFacts& facts = node_facts(name);
      host.spec.size = facts.size;
      tags.insert(cpu_tag(facts.cpu_model));
      for (const std::string& bridge : facts.bridges) tags.insert(bridge_tag(bridge));
    }
  } catch (const RemoteError& error) {
    if (!is_silence(error)) throw;
    note_silence(host, error, found);
  }
  host.spec.tags.assign(tags.begin(), tags.end());
  if (is_up(host.state)) {
    read_use(host, found);
  } else {
    describe_unreached(host, found);
  }
  return host;
}

void Survey::read_use(SnapshotHost& host, Findings& found) {
  const std::string& name = host.spec.name;
  const Node& node = found.index.nodes.at(name);
  const NodeReport report = read_node_report(*api_, name);
  if (!report.fresh) {
    found.warnings.push_back(
        fmt::format("{} has not reported lately, so its use and its guests' is unknown", name));
    // Without a state, each is asked for its own.
    for (auto& [id, guest] : found.index.guests) {
      if (guest.node == name) guest.state.reset();
    }
  } else if (node.memory_with_cache && report.zfs_cache && *node.memory_with_cache > *report.zfs_cache) {
    host.memory_used = *node.memory_with_cache - *report.zfs_cache;
  }
}

void Survey::note_silence(SnapshotHost& host, const RemoteError& error, Findings& found) {
  read_ha_status(*api_);  // This throws if it is the cluster that has gone silent.
  host.state = HostState::kFailed;
  host.memory_used.reset();
  found.warnings.push_back(fmt::format("{} is in the cluster but does not answer, so it counts as failed: {}",
                                       host.spec.name, error.what()));
}

void Survey::describe_unreached(SnapshotHost& host, Findings& found) {
  const std::string& name = host.spec.name;
  std::optional<Resources> size = found.index.nodes.at(name).size;
  if (!size) {
    const std::string path = node_path(name);
    if (!recent_.unreached.contains(path)) recent_.unreached[path] = last_seen_node(*api_, name);
    if (const std::optional<LastSeen>& seen = recent_.unreached[path]) size = seen->size;
  }
  if (!size)
    found.warnings.push_back(fmt::format("{} is down and its size is unknown; it is given the least", name));
  host.spec.size = size.value_or(Resources{.cpus = kCpu, .memory = kGib});
}

const Survey::GuestFacts& Survey::guest_facts(Guest& guest, const Node& node, bool precheck) {
  if (!guest.state || !guest.size) refresh(*api_, guest);
  const auto outline = [](const Guest& entry) {
    return std::tie(entry.node, entry.state, entry.size, entry.lock);
  };
  const auto known = recent_.guests.find(guest.id);
  if (known != recent_.guests.end() && outline(known->second.as_listed) == outline(guest))
    return known->second;

  const Consent& consent = api_->settings().consent;
  GuestFacts facts{.as_listed = guest,
                   .needs = read_needs(*api_, guest,
                                       {.node = node,
                                        .cpu_model = node_facts(guest.node).cpu_model,
                                        .replicated = recent_.replicas.contains(guest.id),
                                        .consent = consent})};
  // The precheck fails on a locked guest.
  if (precheck && facts.needs.obstacle.empty() && guest.lock.empty()) {
    if (const std::optional<Precheck> verdict = read_precheck(*api_, guest, consent)) {
      facts.needs.obstacle = verdict->obstacle;
      facts.confirmed = true;
    }
  }
  return recent_.guests[guest.id] = std::move(facts);
}

SnapshotVm Survey::describe_guest(Guest& guest, HostId host, bool precheck, Findings& found) {
  SnapshotVm vm{.host = host, .tenant = guest.pool, .labels = guest.tags, .unconfirmed = true};
  GuestNeeds& needs = found.needs[guest.id];
  try {
    if (is_up(found.snapshot.hosts[host].state)) {
      const GuestFacts& facts = guest_facts(guest, found.index.nodes.at(guest.node), precheck);
      needs = facts.needs;
      vm.unconfirmed = !facts.confirmed;
    }
  } catch (const RemoteError& error) {
    if (is_silence(error)) {
      note_silence(found.snapshot.hosts[host], error, found);
    } else if (error.kind() == RemoteError::Kind::kBroken) {
      // As when it moved, or was locked or deleted, since the index was read. It still takes room.
      needs.obstacle = "could not be read";
      found.warnings.push_back(fmt::format("{} could not be read, so it stays: {}", guest.id, error.what()));
    } else {
      throw;
    }
  }
  if (!is_up(found.snapshot.hosts[host].state)) {
    needs.obstacle = "is on a node that does not answer";
    guest.use = {};
  }
  if (!guest.state || !guest.size) describe_unreached(guest, found);

  const HaService* service = found.ha.service(guest.id);
  vm.moving = guest.lock == "migrate" || (service != nullptr && service->moving());
  if (!guest.lock.empty() && guest.lock != "migrate")
    needs.obstacle = fmt::format("is locked ({})", guest.lock);
  if (std::string obstacle = ha_obstacle(guest.id, found); !obstacle.empty())
    needs.obstacle = std::move(obstacle);
  vm.spec = {.name = guest.id,
             .size = guest.size.value_or(Resources()),
             .state = guest.state.value_or(VmState::kRunning),
             .display_name = guest.name};
  if (service != nullptr && found.own_balancer && service->may_be_balanced)
    vm.spec.automation = Automation::kForbidden;
  vm.cpu_used = guest.use.cpu;
  vm.memory_used = guest.use.memory;
  return vm;
}

void Survey::describe_unreached(Guest& guest, Findings& found) {
  const std::string path = guest.path();
  if (!recent_.unreached.contains(path)) recent_.unreached[path] = last_seen_guest(*api_, guest);
  guest.use = {};
  if (const std::optional<LastSeen>& seen = recent_.unreached[path]) {
    guest.size = seen->size;
    guest.state = seen->ran ? VmState::kRunning : VmState::kStopped;
  } else if (!guest.size) {
    // Its room on a node that takes guests cannot be left out of account.
    if (std::ranges::any_of(found.snapshot.hosts, [&](const SnapshotHost& host) {
          return host.spec.name == guest.node && is_up(host.state);
        }))
      throw RemoteError(RemoteError::Kind::kBroken, kPlatform, "nothing gives the size of " + guest.id);
    found.warnings.push_back(fmt::format("the size of {} is unknown while {} is down", guest.id, guest.node));
  }
}

}  // namespace berth::proxmox
