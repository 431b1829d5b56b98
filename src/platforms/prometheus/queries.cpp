#include "platforms/prometheus/queries.h"

#include <fmt/core.h>

#include <array>

namespace berth {
namespace {

// prometheus-pve-exporter names things "qemu/100", "lxc/101" and "node/pve1".
PromQueries proxmox_preset() {
  const auto mean = [](std::string_view metric, std::string_view kinds, std::string_view label) {
    const std::string selector = fmt::format(R"({}{{id=~"{}/.+",$filter}})", metric, kinds);
    return fmt::format(R"q(label_replace(avg_over_time({}[$step]), "{}", "$1", "id", ".+/(.+)"))q", selector,
                       label);
  };
  constexpr std::string_view kGuests = "(qemu|lxc)";
  return {
      .cpu = mean("pve_cpu_usage_ratio", kGuests, "vm") + " * " + mean("pve_cpu_usage_limit", kGuests, "vm"),
      .memory = mean("pve_memory_usage_bytes", kGuests, "vm"),
      .host_load = mean("pve_cpu_usage_ratio", "node", "host")};
}

// Its libvirt_domain_info_memory_usage_bytes is the balloon's size, not memory in use.
PromQueries libvirt_preset() {
  return {.vm_label = "domain",
          .cpu = "rate(libvirt_domain_info_cpu_time_seconds_total{$filter}[$step])",
          .memory = "avg_over_time(libvirt_domain_memory_stats_rss_bytes{$filter}[$step])"};
}

// Nova's domains are named "instance-0000002a", and one metric gives each its server's id.
PromQueries openstack_preset() {
  PromQueries preset = libvirt_preset();
  for (std::string* query : {&preset.cpu, &preset.memory}) {
    *query +=
        " * on (instance, domain) group_left (instance_id) group by (instance, domain, instance_id) "
        "(last_over_time(libvirt_domain_openstack_info{$filter}[$step]))";
  }
  preset.vm_label = "instance_id";
  return preset;
}

struct TextKey {
  std::string_view name;
  std::string PromQueries::* field;
};

constexpr std::array kTextKeys{TextKey{"vm_label", &PromQueries::vm_label},
                               TextKey{"host_label", &PromQueries::host_label},
                               TextKey{"cpu_query", &PromQueries::cpu},
                               TextKey{"memory_query", &PromQueries::memory},
                               TextKey{"host_watts_query", &PromQueries::host_watts},
                               TextKey{"host_load_query", &PromQueries::host_load},
                               TextKey{"host_fault_query", &PromQueries::host_fault},
                               TextKey{"filter", &PromQueries::filter}};

}  // namespace

std::vector<std::string_view> PromQueries::keys() {
  std::vector<std::string_view> names{"preset", "shortest_step"};
  for (const TextKey& key : kTextKeys) names.push_back(key.name);
  return names;
}

PromQueries PromQueries::read(const JsonObject& table) {
  constexpr auto kNames = std::to_array<std::string_view>({"proxmox", "libvirt", "openstack"});
  constexpr std::array kPresets{proxmox_preset, libvirt_preset, openstack_preset};
  PromQueries queries;
  if (const auto preset = table.find("preset")) queries = kPresets.at(preset->word(kNames))();
  for (const TextKey& key : kTextKeys) {
    if (const auto value = table.find(key.name)) queries.*key.field = value->text();
  }
  if (const auto step = table.find("shortest_step")) {
    queries.shortest_step_ms = step->duration();
    if (queries.shortest_step_ms < kSecond || queries.shortest_step_ms > kDay)
      step->fail("must be from 1s to 1d");
  }
  if (queries.vm_label.empty() || queries.host_label.empty())
    table.fail("vm_label and host_label cannot be empty");
  if (queries.cpu.empty() && queries.memory.empty() && queries.host_watts.empty() &&
      queries.host_fault.empty())
    table.fail("needs a preset, or a query such as cpu_query");
  return queries;
}

std::string PromQueries::expand(std::string_view query, Millis step_ms) const {
  constexpr std::string_view kStep = "$step";
  constexpr std::string_view kFilter = "$filter";
  std::string expanded;
  while (!query.empty()) {
    if (query.starts_with(kStep)) {
      expanded += fmt::format("{}ms", step_ms);
      query.remove_prefix(kStep.size());
    } else if (query.starts_with(kFilter)) {
      expanded += filter;
      query.remove_prefix(kFilter.size());
    } else {
      expanded += query.front();
      query.remove_prefix(1);
    }
  }
  return expanded;
}

}  // namespace berth
