// A cluster at one moment, as a file or a platform describes it. What is absent is unknown.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fleet/rule.h"
#include "fleet/specs.h"

namespace berth {

struct SnapshotHost {
  HostSpec spec;
  HostState state = HostState::kOn;
  std::optional<Mebibytes> memory_used;  // All of it, the host's own included.
};

struct SnapshotVm {
  VmSpec spec;  // Its `name` is the snapshot's id.
  HostId host;
  std::optional<MilliCpus> cpu_used;
  std::optional<Mebibytes> memory_used;
  std::string tenant;
};

struct Snapshot {
  std::string cluster;
  std::optional<Millis> created;
  // The share of a host's memory that must stay unused, where use is known.
  double memory_margin = 0.05;
  IdVector<HostId, SnapshotHost> hosts;
  IdVector<VmId, SnapshotVm> vms;
  std::vector<Rule> rules;
};

}  // namespace berth
