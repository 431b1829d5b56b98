// A look at the whole cluster. Each guest's configuration takes a request of its own, so a quick look
// reuses what was read in the last minutes, for the guests whose entry in the index has not changed.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "control/cluster.h"
#include "platforms/proxmox/guest_needs.h"
#include "platforms/proxmox/ha.h"
#include "platforms/proxmox/history.h"
#include "platforms/proxmox/keep_on.h"
#include "platforms/proxmox/rights.h"

namespace berth::proxmox {

struct Findings {
  Snapshot snapshot;
  Index index;
  HaStatus ha;
  std::vector<HaRule> ha_rules;
  bool own_balancer = false;
  std::map<std::string, GuestNeeds> needs;  // With every obstacle, not only those of the configuration.
  std::vector<std::string> warnings;
};

class Survey {
 public:
  explicit Survey(std::shared_ptr<Api> api) : api_(std::move(api)) {}

  // A quick look makes no precheck. What concerns `move`, if one is given, is read afresh.
  Findings take(Inventory::Look look, const Move* move = nullptr);

 private:
  struct NodeFacts {
    Resources size;
    std::string cpu_model;
    std::vector<std::string> bridges;
  };
  struct GuestFacts {
    Guest as_listed;
    GuestNeeds needs;
    bool confirmed = false;
  };
  // What is reused.
  struct Recent {
    Millis since = -kNever;
    std::optional<Duties> duties;
    std::map<std::string, std::set<std::string>> replicas;  // By guest, the nodes that it is copied to.
    std::map<std::string, NodeFacts> nodes;
    std::map<std::string, GuestFacts> guests;
    std::map<std::string, std::optional<LastSeen>> unreached;  // By path.
  };

  void read_replicas();
  const NodeFacts& node_facts(const std::string& name);
  SnapshotHost describe_node(const std::string& name, Findings& found);
  void read_use(SnapshotHost& host, Findings& found);
  void note_silence(SnapshotHost& host, const RemoteError& error, Findings& found);
  void describe_unreached(SnapshotHost& host, Findings& found);
  const GuestFacts& guest_facts(Guest& guest, const Node& node, bool precheck);
  SnapshotVm describe_guest(Guest& guest, HostId host, bool precheck, Findings& found);
  void describe_unreached(Guest& guest, Findings& found);

  std::shared_ptr<Api> api_;
  Recent recent_;
};

}  // namespace berth::proxmox
