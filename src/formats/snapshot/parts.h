// The steps of read_snapshot, and what they share.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "fleet/snapshot.h"
#include "formats/json/object.h"
#include "formats/rack_uplinks.h"
#include "formats/snapshot/listed_ids.h"

namespace berth {

struct SnapshotDraft {
  Snapshot snapshot;
  ListedIds host_ids{"hosts"};
  ListedIds vm_ids{"vms"};
};

// Each step needs the ones above it.
void read_snapshot_hosts(const JsonValue& list, SnapshotDraft& draft);
void read_snapshot_vms(const JsonValue& list, SnapshotDraft& draft);
void read_snapshot_rules(const JsonValue& list, SnapshotDraft& draft);

// The parts that berth.toml shares. Each leaves alone what its object does not give.
void read_host_ratios(const JsonObject& host, HostSpec& spec);
void read_host_traits(const JsonObject& host, HostSpec& spec, RackUplinks& uplinks);
Automation read_automation(const JsonValue& word);
double read_memory_margin(const JsonValue& share);
// All but its members. `number` counts from 1, and names a rule that has no id.
Rule read_rule_terms(const JsonValue& entry, std::size_t number);

// `spec` has its size and reserve.
HostTopology read_host_topology(const JsonObject& host, const HostSpec& spec);
VmTopology read_vm_topology(const JsonObject& vm, HostId host, const HostTopology& host_topology);

// What is usable but probably not meant, one sentence for each kind.
std::vector<std::string> snapshot_oddities(const Snapshot& snapshot);

// What `read` makes of each item of a list, sorted and each once.
template <typename Read>
auto read_set(const JsonValue& list, std::size_t most, Read read) {
  std::vector<decltype(read(list))> set;
  for (const JsonValue& item : list.items(most)) set.push_back(read(item));
  std::ranges::sort(set);
  set.erase(std::unique(set.begin(), set.end()), set.end());
  return set;
}

inline std::vector<std::string> read_tags(const JsonValue& list) {
  return read_set(list, limits::kTags, [](const JsonValue& tag) { return tag.name(); });
}

}  // namespace berth
