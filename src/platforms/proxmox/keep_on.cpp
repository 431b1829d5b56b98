#include "platforms/proxmox/keep_on.h"

#include <algorithm>

#include "platforms/proxmox/fields.h"

namespace berth::proxmox {
namespace {

std::set<std::string> read_daemon_hosts(const JsonValue& metadata) {
  std::set<std::string> hosts;
  for (const std::string_view kind : {"mon", "mgr", "mds", "osd"}) {
    const JsonValue daemons = member(metadata, kind);
    const bool keyed = daemons.kind() == JsonKind::kObject;
    for (const JsonValue& daemon : keyed ? daemons.members() : daemons.items()) {
      // One that is down has only its key, "name@host". Ceph may give a host with its domain.
      std::string host = text_at(daemon, "hostname");
      if (host.empty() && keyed) host = daemon.key().substr(daemon.key().find('@') + 1);
      if (!host.empty()) hosts.insert(host.substr(0, host.find('.')));
    }
  }
  if (hosts.empty()) metadata.fail("lists no daemon");
  return hosts;
}

bool has_ceph_installed(Api& api, const std::string& node) {
  try {
    api.get(node_path(node) + "/ceph/mon", {}, [](const JsonValue&) {});
    return true;
  } catch (const Rejection& rejection) {
    return !means_no_ceph(rejection);
  }
}

std::set<std::string> read_ceph_nodes(Api& api, const Index& index) {
  try {
    return api.get("/cluster/ceph/metadata", {}, read_daemon_hosts);
  } catch (const Rejection& rejection) {
    if (!means_no_ceph(rejection)) throw;
  }
  // That spoke only for the node that answered. The storage may be on others, or outside the cluster.
  const bool uses_ceph = std::ranges::any_of(index.nodes, [](const auto& node) {
    return std::ranges::any_of(node.second.storage,
                               [](const auto& storage) { return storage.second.is_ceph; });
  });
  std::set<std::string> nodes;
  for (const auto& [name, node] : index.nodes) {
    if (uses_ceph && node.online && has_ceph_installed(api, name)) nodes.insert(name);
  }
  return nodes;
}

}  // namespace

bool means_no_ceph(const Rejection& rejection) {
  return rejection.says("binary not installed") || rejection.says("configuration not initialized");
}

Duties read_duties(Api& api, const Index& index) {
  Duties duties;
  api.get("/cluster/config/nodes", {}, [&](const JsonValue& entries) {
    for (const JsonValue& entry : entries.items())
      duties.votes[member(entry, "node").name()] = number_at(entry, "quorum_votes").value_or(1);
  });
  try {
    duties.ceph_nodes = read_ceph_nodes(api, index);
  } catch (const RemoteError& error) {
    duties.doubt = error.what();
  }
  return duties;
}

std::set<std::string> nodes_to_keep_on(const Index& index, const Duties& duties) {
  const auto votes = [&](const std::string& node) {
    return duties.votes.contains(node) ? duties.votes.at(node) : 1;
  };
  std::set<std::string> kept;
  std::vector<std::string> others;
  double all_votes = 0;
  double kept_votes = 0;
  double most_votes = 0;
  const auto keep = [&](const std::string& name) {
    kept.insert(name);
    if (!index.nodes.at(name).online) return;
    kept_votes += votes(name);
    most_votes = std::max(most_votes, votes(name));
  };
  for (const auto& [name, node] : index.nodes) {
    all_votes += votes(name);
    if (node.answered || duties.ceph_nodes.contains(name) || !duties.doubt.empty() ||
        !duties.votes.contains(name)) {
      keep(name);
    } else if (node.online) {
      others.push_back(name);
    }
  }
  std::ranges::stable_sort(others, std::ranges::greater(), votes);
  for (const std::string& name : others) {
    if (2 * (kept_votes - most_votes) <= all_votes) keep(name);
  }
  return kept;
}

}  // namespace berth::proxmox
