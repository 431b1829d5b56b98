#include "simulate/living/site.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "simulate/living/tenants.h"

namespace berth {
namespace {

constexpr std::size_t kLeastHosts = 6;
constexpr std::size_t kHostsInRack = 8;
constexpr std::size_t kHostsInBlock = 24;  // Each block has core services of its own.
constexpr Resources kTiny{2 * kCpu, 4 * kGib};
constexpr Resources kDatabase{4 * kCpu, 16 * kGib};

HostSpec host_at(const SiteSettings& site, std::size_t index) {
  const std::size_t rack = index / std::min(kHostsInRack, (site.hosts + 1) / 2);
  const std::size_t digits = std::max<std::size_t>(std::to_string(site.hosts).size(), 2);
  const bool newer = rack % 3 != 0;
  return {.name = fmt::format("{}-{:0{}}", site.host_prefix, index + 1, digits),
          .rack = fmt::format("rack-{:0{}}", rack + 1, digits - 1),
          .size = newer ? Resources{48 * kCpu, 384 * kGib} : Resources{32 * kCpu, 256 * kGib},
          .reserved_memory = 8 * kGib,
          .cpu_overcommit = 3,
          .boot_ms = 4 * kMinute,
          .watts = newer ? std::vector<double>{125, 220, 300, 385, 490}
                         : std::vector<double>{150, 225, 285, 345, 420}};
}

VmId add_vm(Snapshot& site, std::string name, Resources size, std::size_t host) {
  constexpr Millis kAge = 500 * kDay;
  return site.vms.add({.spec = {.name = std::to_string(kFirstVmNumber + site.vms.size()),
                                .size = size,
                                .display_name = std::move(name)},
                       .host = HostId(host),
                       .tenant = std::string(tenants().front().name),
                       .created = site.created.value_or(0) - kAge});
}

void add_core_services(Snapshot& site, std::size_t first, std::size_t hosts) {
  const std::string block = first == 0 ? "" : fmt::format("-b{}", first / kHostsInBlock + 1);
  const auto vm = [&](const char* name, Resources size, std::size_t host) {
    return add_vm(site, name + block, size, first + host);
  };
  site.rules.push_back({.name = "postgres-apart" + block,
                        .vms = {vm("postgres-1", kDatabase, 0), vm("postgres-2", kDatabase, hosts / 2),
                                vm("postgres-3", kDatabase, hosts - 2)}});
  site.rules.push_back({.name = "dns-across-racks" + block,
                        .vms = {vm("dns-1", kTiny, 1), vm("dns-2", kTiny, hosts - 1)},
                        .level = RuleLevel::kRack});
  site.rules.push_back({.name = "api-with-cache" + block,
                        .type = RuleType::kTogether,
                        .vms = {vm("api", kTiny, 2), vm("cache", kTiny, 2)}});
  Rule licensed{.name = "ledger-licence" + block,
                .type = RuleType::kOnHosts,
                .vms = {vm("ledger", kDatabase, hosts - 1)}};
  for (std::size_t host = hosts - 4; host < hosts; ++host) licensed.hosts.emplace_back(first + host);
  site.rules.push_back(std::move(licensed));
}

}  // namespace

Snapshot lay_out_site(const SiteSettings& settings) {
  ensure(settings.hosts >= kLeastHosts, "a site has room for its rules");
  Snapshot site{.created = settings.start};
  for (std::size_t index = 0; index < settings.hosts; ++index)
    site.hosts.add({.spec = host_at(settings, index)});
  const std::size_t block = std::min(settings.hosts, kHostsInBlock);
  for (std::size_t first = 0; first + block <= settings.hosts; first += block)
    add_core_services(site, first, block);
  for (const std::string& name : settings.lasting_vms)
    add_vm(site, name, kTiny, site.vms.size() % settings.hosts);
  return site;
}

}  // namespace berth
