#include "platforms/openstack/cloud_state.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/text.h"
#include "platforms/openstack/host_tags.h"

namespace berth::openstack {
namespace {

template <typename Map>
typename Map::mapped_type value_or_empty(const Map& map, const std::string& key) {
  const auto found = map.find(key);
  return found == map.end() ? typename Map::mapped_type{} : found->second;
}

HostState state_of(const Service& service) {
  if (!service.up || service.forced_down) return HostState::kFailed;
  return service.disabled ? HostState::kMaintenance : HostState::kOn;
}

// Absent if Placement lacks its cpus or its memory.
std::optional<SnapshotHost> host_of(const Service& service, const Offer& offer) {
  const Stock shared = value_or_empty(offer.stocks, "VCPU");
  const Stock dedicated = value_or_empty(offer.stocks, "PCPU");
  const Stock memory = value_or_empty(offer.stocks, "MEMORY_MB");
  if (shared.total + dedicated.total == 0 || memory.total == 0) return std::nullopt;

  const auto ratio_of = [](const Stock& stock) {
    return std::clamp(stock.ratio, limits::kLeastFactor, limits::kOvercommit);
  };
  const auto cpus_of = [](const Stock& stock) { return std::max<MilliCpus>(stock.usable(), 0) * kCpu; };
  SnapshotHost host{.spec = {.name = service.host,
                             .size = {.cpus = cpus_of(shared) + cpus_of(dedicated), .memory = memory.total},
                             .reserved_memory = memory.reserved,
                             .cpu_overcommit = ratio_of(shared),
                             .memory_overcommit = ratio_of(memory)},
                    .state = state_of(service)};
  // Reserving all of a resource is another way to close a host.
  if (host.spec.size.cpus == 0 || memory.usable() <= 0) {
    host.spec.size.cpus = (shared.total + dedicated.total) * kCpu;
    host.spec.reserved_memory = 0;
    if (host.state == HostState::kOn) host.state = HostState::kMaintenance;
  }
  if (dedicated.total > 0) host.spec.topology.dedicated_cpus = cpus_of(dedicated);
  std::map<std::string, std::int64_t> devices;
  for (const auto& [resource_class, stock] : offer.stocks) {
    if (!is_device_class(resource_class)) continue;
    const double count = static_cast<double>(stock.usable()) * stock.ratio;
    devices[resource_class] = static_cast<std::int64_t>(std::clamp<double>(count, 0, limits::kDevices));
  }
  if (!devices.empty()) host.spec.topology.devices = std::move(devices);
  return host;
}

// Once one host reports dedicated cpus or devices, those that report none are known to have none.
void settle_topologies(Snapshot& snapshot) {
  bool dedicated = false;
  bool devices = false;
  for (const SnapshotHost& host : snapshot.hosts) {
    dedicated |= host.spec.topology.dedicated_cpus.has_value();
    devices |= host.spec.topology.devices.has_value();
  }
  for (SnapshotHost& host : snapshot.hosts) {
    HostTopology& topology = host.spec.topology;
    if (dedicated && !topology.dedicated_cpus) topology.dedicated_cpus = 0;
    if (devices && !topology.devices) topology.devices.emplace();
  }
}

// One warning, however many it concerns.
void warn_of(const std::vector<std::string>& names, const std::string& noun, const std::string& cause,
             std::vector<std::string>& warnings) {
  if (names.empty()) return;
  warnings.push_back(fmt::format("Left out {}, such as {}, {}", count_text(names.size(), noun),
                                 in_quotes(names.front()), cause));
}

class Assembly {
 public:
  Assembly(const CloudState& cloud, std::string source) : cloud_(cloud), source_(std::move(source)) {}

  Snapshot finish(std::vector<std::string>& warnings) {
    for (const Service& service : cloud_.computes) add_host(service);
    if (snapshot_.hosts.empty()) fail("Nova and Placement list no hypervisor that can run VMs");
    settle_topologies(snapshot_);

    HostTags tags(facts_);
    for (const auto& [id, server] : cloud_.servers.by_id()) add_vm(server, tags);
    for (const HostId host : snapshot_.hosts.ids())
      snapshot_.hosts[host].spec.tags = tags.offered_by(facts_[host]);
    for (const ServerGroup& group : cloud_.groups) {
      if (auto rule = rule_of(group, vm_ids_)) snapshot_.rules.push_back(std::move(*rule));
    }

    warn_of(unsized_, "compute service", "with no hypervisor or no inventory in Placement", warnings);
    warn_of(bare_metal_, "compute service", "for bare metal or several nodes", warnings);
    warn_of(strays_, "server", "on hosts that have no compute service", warnings);
    return std::move(snapshot_);
  }

 private:
  void add_host(const Service& service) {
    if (host_ids_.contains(service.host)) fail("two compute services are on " + in_quotes(service.host));
    const std::vector<Hypervisor> nodes = value_or_empty(cloud_.hypervisors, service.host);
    if (!nodes.empty() && !is_vm_host(nodes)) {
      bare_metal_.push_back(service.host);
      return;
    }
    const Offer offer = nodes.empty() ? Offer{} : value_or_empty(cloud_.offers, nodes.front().id);
    auto host = host_of(service, offer);
    if (!host) {
      unsized_.push_back(service.host);
      return;
    }
    host_ids_[service.host] = snapshot_.hosts.add(std::move(*host));
    facts_.add({.zone = service.zone,
                .hypervisor_type = nodes.front().type,
                .traits = offer.traits,
                .aggregates = value_or_empty(cloud_.memberships, service.host)});
  }

  void add_vm(const Server& server, HostTags& tags) {
    if (const HostId host = value_or_empty(host_ids_, server.host)) {
      vm_ids_[server.id] = snapshot_.vms.add(snapshot_vm(server, host, tags.require(server, facts_[host])));
    } else if (std::ranges::binary_search(unsized_, server.host)) {
      fail(in_quotes(server.host) + " has servers, but no hypervisor or no inventory in Placement");
    } else if (!std::ranges::binary_search(bare_metal_, server.host)) {
      // A deleted service can leave dead servers behind, but not working ones.
      if (server.state == "active")
        fail("the server " + server.id + " runs on " + in_quotes(server.host) + ", which Nova does not list");
      strays_.push_back(server.id);
    }
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw RemoteError(RemoteError::Kind::kBroken, source_, cause);
  }

  const CloudState& cloud_;
  std::string source_;
  Snapshot snapshot_;
  IdVector<HostId, HostFacts> facts_;
  std::map<std::string, HostId> host_ids_;
  std::map<std::string, VmId> vm_ids_;
  std::vector<std::string> unsized_;     // Sorted, as the services are.
  std::vector<std::string> bare_metal_;  // Likewise.
  std::vector<std::string> strays_;
};

}  // namespace

bool is_vm_host(const std::vector<Hypervisor>& hypervisors) {
  return hypervisors.size() == 1 && hypervisors.front().type != "ironic";
}

Snapshot snapshot_of(const CloudState& cloud, const std::string& source, std::vector<std::string>& warnings) {
  return Assembly(cloud, source).finish(warnings);
}

}  // namespace berth::openstack
