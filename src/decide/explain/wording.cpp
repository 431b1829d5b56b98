#include "decide/explain/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "decide/plan/shares.h"

namespace berth {

std::string gib_text(Mebibytes memory) {
  return memory < kGib ? fmt::format("{} MiB", memory)
                       : fmt::format("{} GiB", std::round(to_gib(memory) * 10) / 10);
}

std::string size_text(const Resources& size) {
  return fmt::format("{} cpu{} and {}", to_cpus(size.cpus), size.cpus == kCpu ? "" : "s",
                     gib_text(size.memory));
}

std::string names_text(const std::vector<std::string>& names) {
  constexpr std::size_t kMostNames = 4;
  if (names.size() <= kMostNames) return names.empty() ? "none" : list_text(names);
  std::vector<std::string> listed(names.begin(), names.begin() + kMostNames - 1);
  listed.push_back(fmt::format("{} more", names.size() - listed.size()));
  return list_text(listed);
}

std::string rule_text(const Fleet& fleet, RuleId rule_id) {
  const Rule& rule = fleet.rules()[rule_id];
  const bool racks = rule.level == RuleLevel::kRack;
  std::string place = racks ? "in one rack" : "on one host";
  if (rule.type == RuleType::kOnHosts) place = "on " + names_of(fleet, rule.hosts);
  if (rule.type == RuleType::kApart) {
    place = racks ? "in different racks" : "on different hosts";
    if (rule.max > 1) place = fmt::format("at most {} to a {}", rule.max, racks ? "rack" : "host");
  }
  return fmt::format("{} ({} {} {})", rule.name, rule.soft ? "prefer" : "keep", names_of(fleet, rule.vms),
                     place);
}

HostFigures figures_of(const Fleet& fleet, HostId host) {
  const Resources& size = fleet.spec(host).size;
  const auto holds_room = [&fleet](VmId vm) { return fleet.spec(vm).holds_room(); };
  HostFigures figures{.state = fleet.state(host),
                      .vms = static_cast<std::size_t>(std::ranges::count_if(fleet.vms_on(host), holds_room)),
                      .cpus_allocated = ratio(fleet.allocated(host).cpus, size.cpus),
                      .memory_allocated = host_share(fleet, host, kAllocatedMemory)};
  if (!is_up(figures.state)) return figures;
  if (fleet.use().knows_cpu(host)) figures.cpu_used = host_share(fleet, host, kUsedCpu);
  if (fleet.use().knows_memory(host))
    figures.memory_used = ratio(fleet.use().least_memory(host), size.memory);
  return figures;
}

}  // namespace berth
