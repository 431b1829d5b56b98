#include "platforms/openstack/server.h"

#include <algorithm>

#include "platforms/reply_fields.h"

namespace berth::openstack {
namespace {

constexpr std::string_view kHostKey = "OS-EXT-SRV-ATTR:host";
constexpr std::string_view kPinnedZoneKey = "pinned_availability_zone";

// Even if its value is null.
bool has_key(const JsonValue& object, std::string_view key) {
  return std::ranges::count(object.members(), key, &JsonValue::key) > 0;
}

std::vector<std::string> labels_of(const JsonValue& entry) {
  std::vector<std::string> labels = texts_of(member(entry, "tags"));
  for (const JsonValue& item : member(entry, "metadata").members())
    labels.push_back(std::string(item.key()) + '=' + (item.kind() == JsonKind::kNull ? "" : item.label()));
  std::ranges::sort(labels);
  return labels;
}

VmState state_of(const Server& server) {
  if (server.state == "paused") return VmState::kPaused;
  if (server.state == "active" || server.state == "building") return VmState::kRunning;
  return server.powered ? VmState::kRunning : VmState::kStopped;
}

bool is_ordinary(const VmTopology& topology) {
  return topology.numa_cells == 0 && topology.hugepage_kib == 0 && !topology.dedicated_cpus &&
         topology.devices.empty();
}

}  // namespace

std::string Server::obstacle() const {
  // Nova lets an administrator move a locked server, so the lock is Berth's to honour.
  if (locked) return "is locked";
  if (state == "error") return "is in the state ERROR";
  if (state == "resized") return "has a resize that waits to be confirmed";
  if (!task.empty() && !migrating()) return "is busy with the task " + task;
  if (state != "active" && state != "paused" && state != "stopped") return "is in the state " + state;
  return flavor.obstacle;
}

Server read_server(const JsonValue& entry) {
  constexpr std::int64_t kPowerRunning = 1;
  constexpr std::int64_t kPowerStates = 255;
  const std::string_view status = member(entry, "status").text();
  if (status == "UNKNOWN" && !entry.find("OS-EXT-STS:vm_state"))
    entry.fail("is in a cell that is down, so Nova knows little of it");
  if (!has_key(entry, kHostKey))
    entry.fail("does not show its host; the credential lacks os_compute_api:os-extended-server-attributes");
  const auto power = entry.find("OS-EXT-STS:power_state");
  Server server{.id = member(entry, "id").name(),
                .name = text_at(entry, "name"),
                .project = text_at(entry, "tenant_id"),
                .host = text_at(entry, kHostKey),
                .state = member(entry, "OS-EXT-STS:vm_state").name(),
                .task = text_at(entry, "OS-EXT-STS:task_state"),
                .deleted = status == "DELETED",
                .locked = member(entry, "locked").boolean(),
                .powered = power && power->whole_number(0, kPowerStates) == kPowerRunning,
                .created = member(entry, "created").time(),
                .flavor = read_flavor(member(entry, "flavor")),
                .labels = labels_of(entry)};
  if (has_key(entry, kPinnedZoneKey)) server.pinned_zone = text_at(entry, kPinnedZoneKey);
  if (server.state == "shelved_offloaded" && server.task.empty()) server.host.clear();
  return server;
}

SnapshotVm snapshot_vm(const Server& server, HostId host, std::vector<std::string> tags) {
  VmNeeds needs{.tags = std::move(tags), .topology = server.flavor.topology, .obstacle = server.obstacle()};
  SnapshotVm vm{.spec = {.name = server.id,
                         .size = server.flavor.size,
                         .migratable = needs.obstacle.empty(),
                         .state = state_of(server),
                         .display_name = server.name},
                .host = host,
                .tenant = server.project,
                .created = server.created,
                .labels = server.labels,
                .moving = server.migrating() || server.task.starts_with("resize_")};
  vm.spec.reserved = !vm.spec.active();
  if (!needs.tags.empty() || !needs.obstacle.empty() || !is_ordinary(needs.topology))
    vm.spec.needs = std::make_shared<const VmNeeds>(std::move(needs));
  return vm;
}

}  // namespace berth::openstack
