// Reads hosts.csv.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

#include "base/error.h"
#include "formats/limits.h"
#include "formats/text.h"
#include "formats/trace_tables.h"

namespace berth {
namespace {

constexpr std::array<std::string_view, 10> kKnownColumns{
    "id",        "cpus",  "memory_gib", "rack", "cpu_overcommit", "memory_overcommit", "reserved_memory_gib",
    "link_gbps", "watts", "boot_s"};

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
        watts(table.find("watts")) {}

  std::size_t id, cpus, memory;
  std::optional<std::size_t> rack, reserved_memory, cpu_overcommit, memory_overcommit, boot, link, watts;
};

void warn_of_unknown_columns(const TableReader& table, std::vector<std::string>& warnings) {
  for (const std::string& heading : table.headings()) {
    if (heading.empty() || std::ranges::count(kKnownColumns, column_key(heading)) > 0) continue;
    warnings.push_back(fmt::format("{}: the unknown column {} is ignored{}", table.place(),
                                   in_quotes(heading), spelling_hint(table, heading, kKnownColumns)));
  }
}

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
  if (const auto column = table.filled(columns.boot)) host.boot_ms = table.duration(*column);
  if (const auto column = table.filled(columns.link))
    host.link_gbps = table.number(*column, limits::kLeastFactor, limits::kLinkGbps);
  if (const auto column = table.filled(columns.watts)) host.watts = read_watts(table, *column);
  const Resources room = host.allocatable();
  if (room.cpus == 0 || room.memory == 0) table.fail(columns.id, "the overcommit leaves no room for VMs");
  return host;
}

}  // namespace

void read_hosts_table(const std::filesystem::path& path, TraceDraft& draft) {
  TableReader table(path, {.columns = {"id", "cpus", "memory_gib"}});
  const HostColumns columns(table);
  warn_of_unknown_columns(table, draft.warnings);
  auto& hosts = draft.trace.hosts;
  while (table.next()) {
    if (hosts.size() == limits::kHosts)
      throw InputError(table.place(),
                       fmt::format("there are more than the limit of {} hosts", limits::kHosts));
    hosts.add(read_host(table, columns, draft.host_ids.read(table, columns.id)));
    // A host without a curve would seem to draw no power.
    if (columns.watts && hosts.back().watts.empty() != hosts.front().watts.empty())
      table.fail(*columns.watts, "some hosts have watts and others do not; give them for all or for none");
  }
  if (hosts.empty()) throw InputError(table.file(), "lists no hosts");
}

}  // namespace berth
