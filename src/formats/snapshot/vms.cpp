// Reads a snapshot's VMs.
#include <array>
#include <memory>
#include <utility>

#include "formats/limits.h"
#include "formats/profile_pool.h"
#include "formats/snapshot/parts.h"
#include "formats/snapshot/restraints.h"
#include "formats/snapshot/words.h"

namespace berth {
namespace {

constexpr auto kKeys = std::to_array<std::string_view>({"id",
                                                        "host",
                                                        "cpus",
                                                        "memory_gib",
                                                        "cpu_used",
                                                        "memory_used_gib",
                                                        "name",
                                                        "tenant",
                                                        "state",
                                                        "migratable",
                                                        "automation",
                                                        "requires",
                                                        "reserved",
                                                        "last_moved",
                                                        "numa_cells",
                                                        "pinned_cells",
                                                        "hugepages",
                                                        "dedicated_cpus",
                                                        "devices",
                                                        "dirty_mib_per_s",
                                                        "working_set_gib",
                                                        "obstacle",
                                                        "created",
                                                        "labels",
                                                        "unconfirmed",
                                                        "moving"});

std::shared_ptr<const VmNeeds> read_needs(const JsonObject& vm, HostId host, const Snapshot& snapshot) {
  VmNeeds needs{.topology = read_vm_topology(vm, host, snapshot.hosts[host].spec.topology)};
  if (const auto tags = vm.find("requires")) needs.tags = read_tags(*tags);
  if (const auto obstacle = vm.find("obstacle")) needs.obstacle = obstacle->text();
  const VmTopology& topology = needs.topology;
  const bool ordinary = needs.tags.empty() && topology.numa_cells == 0 && topology.hugepage_kib == 0 &&
                        !topology.dedicated_cpus && topology.devices.empty() && needs.obstacle.empty();
  return ordinary ? nullptr : std::make_shared<const VmNeeds>(std::move(needs));
}

VmProfile read_profile(const JsonObject& vm, Mebibytes memory) {
  VmProfile profile;
  if (const auto rate = vm.find("dirty_mib_per_s"))
    profile.dirty_mib_per_s = rate->number(0, limits::kDirtyMibPerSecond);
  if (const auto working_set = vm.find("working_set_gib")) {
    profile.working_set = working_set->gib();
    if (profile.working_set > memory) working_set->fail("is more than the VM's memory_gib");
  }
  return profile;
}

void read_platform_notes(const JsonObject& vm, SnapshotVm& result) {
  if (const auto created = vm.find("created")) result.created = created->time();
  if (const auto labels = vm.find("labels")) {
    for (const JsonValue& label : labels->items(limits::kTags)) result.labels.push_back(label.label());
  }
  if (const auto unconfirmed = vm.find("unconfirmed")) result.unconfirmed = unconfirmed->boolean();
  if (const auto moving = vm.find("moving")) result.moving = moving->boolean();
}

SnapshotVm read_vm(const JsonObject& vm, const SnapshotDraft& draft, ProfilePool& profiles) {
  SnapshotVm result{.spec = {.name = vm.at("id").name()}};
  result.host = HostId(draft.host_ids.position(vm.at("host")));
  if (const auto used = vm.find("cpu_used")) result.cpu_used = used->cpus();
  if (const auto used = vm.find("memory_used_gib")) result.memory_used = used->gib();
  if (const auto name = vm.find("name")) result.spec.display_name = name->label();
  if (const auto tenant = vm.find("tenant")) result.tenant = tenant->label();

  VmSpec& spec = result.spec;
  spec.size = {.cpus = vm.at("cpus").cpus(), .memory = vm.at("memory_gib").gib()};
  if (const auto state = vm.find("state")) spec.state = kVmStates.at(state->word(kVmStateWords));
  if (const auto migratable = vm.find("migratable")) spec.migratable = migratable->boolean();
  if (const auto level = vm.find("automation")) spec.automation = read_automation(*level);
  if (const auto reserved = vm.find("reserved")) spec.reserved = reserved->boolean();
  if (const auto moved = vm.find("last_moved")) spec.last_moved = moved->time();
  spec.needs = read_needs(vm, result.host, draft.snapshot);
  spec.given_profile = profiles.share(read_profile(vm, spec.size.memory));
  read_platform_notes(vm, result);
  hold_if_moving(result);
  return result;
}

}  // namespace

Automation read_automation(const JsonValue& word) { return kAutomations.at(word.word(kAutomationWords)); }

void read_snapshot_vms(const JsonValue& list, SnapshotDraft& draft) {
  const std::vector<JsonValue> entries = list.items(limits::kSnapshotVms);
  auto& vms = draft.snapshot.vms;
  vms.reserve(entries.size());
  ProfilePool profiles;
  for (const JsonValue& entry : entries) {
    vms.add(read_vm(JsonObject(entry, kKeys), draft, profiles));
    draft.vm_ids.add(vms.back().spec.name, entry);
  }
}

}  // namespace berth
