// Reads hosts.csv.
#include <fmt/core.h>

#include <optional>

#include "base/error.h"
#include "formats/host_keys.h"
#include "formats/limits.h"
#include "formats/near_names.h"
#include "formats/rack_uplinks.h"
#include "formats/text.h"
#include "formats/trace/trace_tables.h"

namespace berth {
namespace {

struct HostColumns {
  explicit HostColumns(const TableReader& table)
      : id(table.column("id")),
        cpus(table.column("cpus")),
        memory(table.column("memory_gib")),
        rack(table.find("rack")),
        reserved_memory(table.find("reserved_memory_gib")),
        cpu_overcommit(table.find("cpu_overcommit")),
        memory_overcommit(table.find("memory_overcommit")),
        boot(table.find("boot_s")),
        link(table.find("link_gbps")),
        watts(table.find("watts")),
        shutdown(table.find("shutdown_s")),
        create(table.find("create_s")),
        migration_overhead(table.find("migration_overhead_s")),
        uplink(table.find("uplink_gbps")),
        availability(table.find("availability")),
        mtbf(table.find("mtbf_s")),
        cost(table.find("cost_per_hour")),
        tags(table.find("tags")),
        keep_on(table.find("keep_on")),
        watts_estimated(table.find("watts_estimated")) {}

  std::size_t id, cpus, memory;
  std::optional<std::size_t> rack, reserved_memory, cpu_overcommit, memory_overcommit, boot, link, watts;
  std::optional<std::size_t> shutdown, create, migration_overhead, uplink, availability, mtbf, cost;
  std::optional<std::size_t> tags, keep_on, watts_estimated;
};

std::vector<double> read_watts(TableReader& table, std::size_t column) {
  std::vector<double> watts;
  for (std::string_view rest = trimmed(table.text(column)); !rest.empty();) {
    const std::string_view digits = rest.substr(0, rest.find(' '));
    watts.push_back(table.number_in(column, digits, 0, limits::kWatts));
    rest = trimmed(rest.substr(digits.size()));
  }
  if (watts.size() < 2)
    table.fail(column, "needs at least the idle and the full-load power, with spaces between: 120 420");
  return watts;
}

void read_delays(TableReader& table, const HostColumns& columns, HostSpec& host) {
  if (const auto column = table.filled(columns.boot)) host.boot_ms = table.duration(*column);
  if (const auto column = table.filled(columns.shutdown)) host.given_shutdown_ms = table.duration(*column);
  if (const auto column = table.filled(columns.create)) host.create_ms = table.duration(*column);
  if (const auto column = table.filled(columns.migration_overhead))
    host.migration_overhead_ms = table.duration(*column);
}

void read_reliability(TableReader& table, const HostColumns& columns, HostSpec& host) {
  if (const auto column = table.filled(columns.availability)) host.availability = table.share(*column);
  if (const auto column = table.filled(columns.mtbf)) {
    host.mtbf_ms = table.duration(*column);
    if (host.mtbf_ms == 0) table.fail(*column, "must be above zero; leave it empty if it is unknown");
  }
}

void read_uplink(TableReader& table, std::size_t column, const HostSpec& host, RackUplinks& uplinks) {
  const double gbps = table.number(column, limits::kLeastFactor, limits::kLinkGbps);
  table.in_place(column, [&] { uplinks.add(host, gbps); });
}

HostSpec read_host(TableReader& table, const HostColumns& columns, std::string_view id) {
  HostSpec host{.name = std::string(id),
                .size = {.cpus = table.cpus(columns.cpus), .memory = table.memory(columns.memory)}};
  if (host.size.cpus == 0) table.fail(columns.cpus, "a host needs more than zero cpus");
  if (host.size.memory == 0) table.fail(columns.memory, "a host needs more than zero memory");
  if (const auto column = table.filled(columns.rack)) host.rack = table.text(*column);
  if (const auto column = table.filled(columns.reserved_memory)) {
    host.reserved_memory = table.memory(*column);
    if (host.reserved_memory >= host.size.memory) table.fail(*column, "leaves no memory for VMs");
  }
  if (const auto column = table.filled(columns.cpu_overcommit))
    host.cpu_overcommit = table.number(*column, limits::kLeastFactor, limits::kOvercommit);
  if (const auto column = table.filled(columns.memory_overcommit))
    host.memory_overcommit = table.number(*column, limits::kLeastFactor, limits::kOvercommit);
  read_delays(table, columns, host);
  read_reliability(table, columns, host);
  if (const auto column = table.filled(columns.link))
    host.link_gbps = table.number(*column, limits::kLeastFactor, limits::kLinkGbps);
  if (const auto column = table.filled(columns.watts)) host.watts = read_watts(table, *column);
  if (const auto column = table.filled(columns.cost))
    host.cost_per_hour = table.number(*column, 0, limits::kCostPerHour);
  if (const auto column = table.filled(columns.tags)) host.tags = read_tag_list(table, *column);
  if (const auto column = table.filled(columns.keep_on)) host.keep_on = table.boolean(*column);
  if (const auto column = table.filled(columns.watts_estimated)) {
    host.watts_estimated = table.boolean(*column);
    if (host.watts_estimated && host.watts.empty()) table.fail(*column, "is true, but the host has no watts");
  }
  const Resources room = host.allocatable();
  if (room.cpus == 0 || room.memory == 0) table.fail(columns.id, "the overcommit leaves no room for VMs");
  return host;
}

}  // namespace

void read_hosts_table(const std::filesystem::path& path, TraceDraft& draft) {
  TableReader table(path, {.columns = {"id", "cpus", "memory_gib"}});
  const HostColumns columns(table);
  warn_of_unknown_columns(table, kHostKeys, draft.warnings);
  auto& hosts = draft.trace.hosts;
  RackUplinks uplinks;
  while (table.next()) {
    if (hosts.size() == limits::kHosts)
      throw InputError(table.place(),
                       fmt::format("there are more than the limit of {} hosts", limits::kHosts));
    hosts.add(read_host(table, columns, draft.host_ids.read(table, columns.id)));
    if (const auto column = table.filled(columns.uplink)) read_uplink(table, *column, hosts.back(), uplinks);
    // A host without a curve would seem to draw no power.
    if (columns.watts && hosts.back().watts.empty() != hosts.front().watts.empty())
      table.fail(*columns.watts, "some hosts have watts and others do not; give them for all or for none");
  }
  if (hosts.empty()) throw InputError(table.file(), "lists no hosts");
  NameIndex racks;
  NameIndex tags;
  for (HostSpec& host : hosts) {
    uplinks.apply_to(host);
    racks.add(host.rack);
    for (const std::string& tag : host.tags) tags.add(tag);
  }
  for (const auto& twins : {spelt_alike(racks, "racks"), spelt_alike(tags, "tags")}) {
    if (twins) draft.warnings.push_back(table.file() + ": " + *twins);
  }
}

}  // namespace berth
