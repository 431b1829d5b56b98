#include "platforms/proxmox/resources.h"

#include <fmt/format.h>

#include <algorithm>

#include "platforms/proxmox/fields.h"

namespace berth::proxmox {
namespace {

// Absent without quorum.
std::optional<Index> read_members(const JsonValue& entries) {
  Index index;
  std::optional<double> count = 1;
  for (const JsonValue& entry : entries.items()) {
    const std::string name = member(entry, "name").name();
    if (member(entry, "type").text() == "cluster") {
      if (!flag_at(entry, "quorate")) return std::nullopt;
      index.cluster = name;
      count = number_at(entry, "nodes");
    } else {
      index.nodes[name] = {.online = flag_at(entry, "online"), .answered = flag_at(entry, "local")};
    }
  }
  if (count != static_cast<double>(index.nodes.size())) entries.fail("does not list every node");
  return index;
}

// A node that is cut off still answers, with a view that may be out of date.
Index read_quorate_members(Api& api) {
  for (std::size_t tries = 0; tries < api.settings().addresses.size(); ++tries) {
    if (std::optional<Index> index = api.get("/cluster/status", {}, read_members)) return *std::move(index);
    api.use_next_address();
  }
  throw RemoteError(RemoteError::Kind::kRefused, kPlatform,
                    "the cluster has no quorum, so its state cannot be trusted; see `pvecm status`");
}

std::optional<VmState> state_of(const JsonValue& row, const std::string& status) {
  if (status.empty() || status == "unknown") return std::nullopt;
  if (flag_at(row, "template")) return VmState::kTemplate;
  if (status == "stopped") return VmState::kStopped;
  // QEMU's other states, such as suspended and io-error, all hold memory.
  return status == "running" ? VmState::kRunning : VmState::kPaused;
}

Guest read_guest(const JsonValue& row, bool is_container) {
  constexpr double kFirstReadingSeconds = 10;
  Guest guest{.id = member(row, "vmid").name(),
              .node = member(row, "node").name(),
              .is_container = is_container,
              .name = text_at(row, "name"),
              .pool = text_at(row, "pool"),
              .tags = split(text_at(row, "tags"), ";, "),
              .lock = text_at(row, "lock"),
              .state = state_of(row, text_at(row, "status")),
              .size = size_at(row, "maxcpu", "maxmem")};
  if (guest.active()) guest.use = use_at(row, is_container);
  // CPU use takes two readings, and is given as 0 until then.
  if (number_at(row, "uptime") < kFirstReadingSeconds) guest.use.cpu.reset();
  return guest;
}

Storage read_storage(const JsonValue& row) {
  const std::string type = text_at(row, "plugintype");
  Storage storage{.shared = flag_at(row, "shared"),
                  .available = text_at(row, "status") == "available",
                  .is_ceph = type == "rbd" || type == "cephfs"};
  const auto size = bytes_at(row, "maxdisk");
  const auto used = bytes_at(row, "disk");
  if (size && used) storage.free = *size - *used;
  return storage;
}

void add_resources(const JsonValue& rows, Index& index) {
  std::size_t nodes = 0;
  for (const JsonValue& row : rows.items()) {
    const std::string_view type = member(row, "type").text();
    if (type != "node" && type != "storage" && type != "qemu" && type != "lxc") continue;
    const auto found = index.nodes.find(member(row, "node").name());
    // The folder of a removed node may stay behind, with guests in it that exist nowhere.
    if (found == index.nodes.end())
      row.fail("is on " + text_at(row, "node") + ", which is not in the cluster");
    Node& node = found->second;
    if (type == "node") {
      ++nodes;
      node.in_maintenance = text_at(row, "hastate") == "maintenance";
      node.size = size_at(row, "maxcpu", "maxmem");
      node.memory_with_cache = bytes_at(row, "mem");
    } else if (type == "storage") {
      node.storage[member(row, "storage").name()] = read_storage(row);
    } else {
      const Guest guest = read_guest(row, type == "lxc");
      if (!index.guests.emplace(guest.id, guest).second) row.fail("is listed twice");
    }
  }
  if (nodes != index.nodes.size())
    rows.fail(fmt::format("is partial: it lists {} of {} nodes", nodes, index.nodes.size()));
}

}  // namespace

std::string Guest::path() const {
  return node_path(node) + (is_container ? "/lxc/" : "/qemu/") + url_escaped(id);
}

Index read_index(Api& api) {
  // Should the address change in between, the second node has to vouch for its quorum too.
  for (std::size_t tries = 0; tries < api.settings().addresses.size(); ++tries) {
    Index index = read_quorate_members(api);
    const std::string vouched = api.url();
    api.get("/cluster/resources", {}, [&](const JsonValue& rows) { add_resources(rows, index); });
    if (api.url() == vouched) return index;
  }
  throw RemoteError(RemoteError::Kind::kUnreachable, kPlatform, "no node answers twice in a row");
}

void refresh(Api& api, Guest& guest) {
  api.get(guest.path() + "/status/current", {}, [&](const JsonValue& row) {
    guest.state = state_of(row, row.find("qmpstatus").value_or(member(row, "status")).name());
    guest.size = size_at(row, "cpus", "maxmem");
    guest.lock = text_at(row, "lock");
    guest.use = {};
    if (!guest.state || !guest.size) row.fail("lacks the guest's state or size");
  });
}

std::optional<Resources> size_at(const JsonValue& row, std::string_view cpus_key,
                                 std::string_view memory_key) {
  const double cpus = number_at(row, cpus_key).value_or(0);
  const Mebibytes memory = bytes_at(row, memory_key).value_or(0);
  if (cpus == 0 || memory == 0) return std::nullopt;
  if (cpus > limits::kCpus || to_gib(memory) > limits::kGibibytes)
    row.fail("has a size beyond Berth's limits");
  return Resources{.cpus = from_cpus(cpus), .memory = memory};
}

VmUse use_at(const JsonValue& row, bool is_container) {
  VmUse use;
  const auto share = number_at(row, "cpu");
  const auto cpus = number_at(row, "maxcpu");
  if (share && cpus) use.cpu = from_cpus(std::min(*share * *cpus, limits::kCpus));
  // A VM's `mem` is what its balloon driver says, which is less than it takes from the node.
  if (const auto memory = bytes_at(row, is_container ? "mem" : "memhost"); memory > 0) use.memory = memory;
  return use;
}

}  // namespace berth::proxmox
