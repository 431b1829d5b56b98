// Everything that one host says about itself and its domains.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "control/cluster.h"
#include "platforms/libvirt/domain_state.h"
#include "platforms/libvirt/link.h"
#include "platforms/libvirt/xml.h"

namespace berth::libvirt {

struct SeenDomain {
  Domain domain;
  Phase phase = Phase::kStopped;
  bool leaving = false;  // It is being copied to another host.
  bool has_snapshots = false;
  bool has_saved_memory = false;
  std::optional<MilliCpus> cpu_used;
  std::optional<Mebibytes> resident;
  std::optional<double> dirty_mib_per_s;
};

struct Survey {
  std::string id;
  std::optional<RemoteError> failure;  // If it did not answer. The rest is then old, or empty.
  std::string hostname;
  unsigned long libvirt_version = 0;  // 9.0.1 is 9,000,001.
  unsigned long qemu_version = 0;
  Resources size;
  std::optional<Mebibytes> memory_used;
  Capabilities capabilities;
  std::map<std::string, Names> model_features;  // Of its own CPU model and its guests', where known.
  std::vector<Pool> pools;                      // Active ones.
  Names networks;                               // As tags.
  std::vector<SeenDomain> domains;
  Names departed;  // The UUIDs of domains that left while it was read.
  std::vector<std::string> warnings;
};

// The active ones. It blocks, like the calls of api.h.
std::vector<Pool> read_pools(virConnect* connection);

// Only the dirty rate, in a thorough look, takes write access.
std::vector<Survey> survey_hosts(Links& links, Inventory::Look look);

}  // namespace berth::libvirt
