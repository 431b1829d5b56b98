// A cluster at one moment, as a file or a platform describes it. What is absent is unknown.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fleet/rule.h"
#include "fleet/specs.h"
#include "fleet/use_book.h"

namespace berth {

struct SnapshotHost {
  HostSpec spec;
  HostState state = HostState::kOn;
  std::optional<Mebibytes> memory_used;  // All of it, the host's own included.
  std::string degraded;  // What its hardware reports to be wrong. Empty when nothing, or unknown.
};

struct SnapshotVm {
  VmSpec spec;  // Its `name` is the snapshot's id.
  HostId host;
  std::optional<MilliCpus> cpu_used;
  std::optional<Mebibytes> memory_used;
  std::string tenant;
  std::optional<Millis> created;
  std::vector<std::string> labels;  // Its tags on the platform, from which rules may be read.
  bool unconfirmed = false;         // The platform was not asked whether it can migrate.
  bool moving = false;              // A migration of it is under way, whoever began it.
};

struct Snapshot {
  std::string cluster;
  std::optional<Millis> created;
  double memory_margin = kMemoryMargin;
  IdVector<HostId, SnapshotHost> hosts;
  IdVector<VmId, SnapshotVm> vms;
  std::vector<Rule> rules;
};

}  // namespace berth
