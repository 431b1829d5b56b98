// Reads a snapshot's hosts.
#include <sstream>

#include "formats/host_keys.h"
#include "formats/limits.h"
#include "formats/numbers.h"
#include "formats/rack_uplinks.h"
#include "formats/snapshot/parts.h"
#include "formats/snapshot/words.h"
#include "formats/text.h"
#include "formats/values.h"

namespace berth {
namespace {

constexpr auto kKeys = host_keys_and("memory_used_gib", "state", "numa_cells", "hugepages_gib",
                                     "dedicated_cpus", "devices", "degraded");

std::vector<double> read_watts(const JsonValue& curve) {
  std::vector<double> watts;
  if (curve.kind() == JsonKind::kText) {
    std::istringstream words{std::string(curve.text())};
    for (std::string word; words >> word;)
      watts.push_back(curve.in_place([&] { return checked_number(parse_number(word), 0, limits::kWatts); }));
  } else {
    for (const JsonValue& point : curve.items()) watts.push_back(point.number(0, limits::kWatts));
  }
  if (watts.size() == 1) curve.fail("needs at least the idle and the full-load power: [120, 420]");
  return watts;
}

void read_capacity(const JsonObject& host, HostSpec& spec) {
  spec.size = {.cpus = host.at("cpus").cpus(), .memory = host.at("memory_gib").gib()};
  if (spec.size.cpus == 0) host.at("cpus").fail("a host needs more than zero cpus");
  if (spec.size.memory == 0) host.at("memory_gib").fail("a host needs more than zero memory");
  if (const auto reserve = host.find("reserved_memory_gib")) {
    spec.reserved_memory = reserve->gib();
    if (spec.reserved_memory >= spec.size.memory) reserve->fail("leaves no memory for VMs");
  }
  read_host_ratios(host, spec);
  spec.topology = read_host_topology(host, spec);
  const Resources room = spec.allocatable();
  if (room.cpus == 0 || room.memory == 0) host.fail("the overcommit leaves no room for VMs");
}

void read_delays(const JsonObject& host, HostSpec& spec) {
  if (const auto boot = host.find("boot_s")) spec.boot_ms = boot->duration();
  if (const auto shutdown = host.find("shutdown_s")) spec.given_shutdown_ms = shutdown->duration();
  if (const auto create = host.find("create_s")) spec.create_ms = create->duration();
  if (const auto overhead = host.find("migration_overhead_s"))
    spec.migration_overhead_ms = overhead->duration();
}

void read_reliability(const JsonObject& host, HostSpec& spec) {
  if (const auto share = host.find("availability")) {
    spec.availability = share->share();
    if (spec.availability > 1) share->fail("is more than the whole; write a share such as 0.999");
  }
  if (const auto mtbf = host.find("mtbf_s")) {
    spec.mtbf_ms = mtbf->duration();
    if (spec.mtbf_ms == 0) mtbf->fail("must be above zero; leave it out if it is unknown");
  }
}

SnapshotHost read_host(const JsonObject& host, RackUplinks& uplinks) {
  SnapshotHost result{.spec = {.name = host.at("id").name()}};
  HostSpec& spec = result.spec;
  read_capacity(host, spec);
  if (const auto used = host.find("memory_used_gib")) result.memory_used = used->gib();
  if (const auto state = host.find("state")) result.state = kHostStates.at(state->word(kHostStateWords));
  if (const auto fault = host.find("degraded")) result.degraded = fault->text();
  read_host_traits(host, spec, uplinks);
  if (const auto estimated = host.find("watts_estimated")) spec.watts_estimated = estimated->boolean();
  return result;
}

}  // namespace

void read_host_ratios(const JsonObject& host, HostSpec& spec) {
  if (const auto factor = host.find("cpu_overcommit"))
    spec.cpu_overcommit = factor->number(limits::kLeastFactor, limits::kOvercommit);
  if (const auto factor = host.find("memory_overcommit"))
    spec.memory_overcommit = factor->number(limits::kLeastFactor, limits::kOvercommit);
}

void read_host_traits(const JsonObject& host, HostSpec& spec, RackUplinks& uplinks) {
  // A stray space would make one rack pass for two.
  if (const auto rack = host.find("rack")) spec.rack = trimmed(rack->label());
  if (const auto tags = host.find("tags")) spec.tags = read_tags(*tags);
  if (const auto keep_on = host.find("keep_on")) spec.keep_on = keep_on->boolean();
  read_delays(host, spec);
  read_reliability(host, spec);
  if (const auto link = host.find("link_gbps"))
    spec.link_gbps = link->number(limits::kLeastFactor, limits::kLinkGbps);
  if (const auto uplink = host.find("uplink_gbps")) {
    const double gbps = uplink->number(limits::kLeastFactor, limits::kLinkGbps);
    uplink->in_place([&] { uplinks.add(spec, gbps); });
  }
  if (const auto cost = host.find("cost_per_hour"))
    spec.cost_per_hour = cost->number(0, limits::kCostPerHour);
  if (const auto watts = host.find("watts")) {
    spec.watts = read_watts(*watts);
    spec.watts_estimated = false;
  }
}

void read_snapshot_hosts(const JsonValue& list, SnapshotDraft& draft) {
  auto& hosts = draft.snapshot.hosts;
  RackUplinks uplinks;
  for (const JsonValue& entry : list.items(limits::kSnapshotHosts)) {
    hosts.add(read_host(JsonObject(entry, kKeys), uplinks));
    draft.host_ids.add(hosts.back().spec.name, entry);
  }
  if (hosts.empty()) list.fail("lists no hosts");
  for (SnapshotHost& host : hosts) uplinks.apply_to(host.spec);
}

}  // namespace berth
