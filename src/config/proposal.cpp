#include "config/proposal.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "decide/plan/settings.h"
#include "formats/json/document.h"
#include "formats/limits.h"
#include "report/text.h"

namespace berth {
namespace {

struct HostTally {
  HostSpec spec;
  Resources allocated;
  std::optional<Mebibytes> own_memory;  // What it uses beyond its VMs.

  // Whole GiB. Guests may report less than they hold, which would pass for the host's, hence the cap.
  Mebibytes reserve() const {
    const Mebibytes ordinary = spec.size.memory - spec.topology.exclusive().memory;
    const Mebibytes wanted = std::max(own_memory.value_or(ordinary / 20), kGib);
    return std::min((wanted + kGib - 1) / kGib * kGib, ordinary / 4 / kGib * kGib);
  }
  // Dedicated cpus and hugepages are not overcommitted, so they are on neither side of these.
  Resources shared() const { return spec.size - spec.topology.exclusive(); }
  double cpu_ratio() const { return share_of(allocated.cpus, shared().cpus).value_or(0); }
  double memory_ratio() const { return share_of(allocated.memory, shared().memory - reserve()).value_or(0); }
};

std::vector<HostTally> tally_hosts(const Snapshot& snapshot) {
  IdVector<HostId, HostTally> all;
  for (const SnapshotHost& host : snapshot.hosts)
    all.add({.spec = host.spec, .own_memory = host.memory_used});
  for (const SnapshotVm& vm : snapshot.vms) {
    HostTally& host = all[vm.host];
    const VmTopology topology = vm.spec.needs ? vm.spec.needs->topology : VmTopology();
    if (!topology.dedicated_cpus || !host.spec.topology.dedicated_cpus)
      host.allocated.cpus += vm.spec.held().cpus;
    if (topology.hugepage_kib == 0 || !host.spec.topology.hugepages)
      host.allocated.memory += vm.spec.held().memory;
    if (!vm.spec.active() || !host.own_memory) continue;
    host.own_memory = vm.memory_used ? std::optional(*host.own_memory - *vm.memory_used) : std::nullopt;
  }
  std::vector<HostTally> up;
  for (const HostId host : all.ids()) {
    if (is_up(snapshot.hosts[host].state)) up.push_back(all[host]);
  }
  return up;
}

// The share of their cpus that running VMs use, where that is known for all.
std::optional<double> cpu_use(const Snapshot& snapshot) {
  MilliCpus used = 0;
  MilliCpus given = 0;
  for (const SnapshotVm& vm : snapshot.vms) {
    if (vm.spec.state != VmState::kRunning) continue;
    if (!vm.cpu_used) return std::nullopt;
    used += *vm.cpu_used;
    given += vm.spec.size.cpus;
  }
  return share_of(used, given);
}

std::string comment(const std::string& text) {
  std::string lines;
  for (const std::string& line : wrap(text, kTerminalWidth)) lines += "# " + line + '\n';
  return lines;
}

std::string cpu_lines(const std::vector<HostTally>& hosts, std::optional<double> use) {
  constexpr double kUsualMost = 4;
  const HostTally& fullest = *std::ranges::max_element(hosts, {}, &HostTally::cpu_ratio);
  std::string why = fmt::format("The fullest host, {}, has given VMs {:.2f} times its cpus.",
                                fullest.spec.name, fullest.cpu_ratio());
  double proposal = std::max(1.0, fullest.cpu_ratio());

  MilliCpus allocated = 0;
  MilliCpus cpus = 0;
  MilliCpus largest = 0;
  for (const HostTally& host : hosts) {
    allocated += host.allocated.cpus;
    cpus += host.shared().cpus;
    largest = std::max(largest, host.shared().cpus);
  }
  if (const auto after_loss = share_of(allocated, cpus - largest)) {
    why += fmt::format(" Without the largest host, the others would average {:.2f}.", *after_loss);
    proposal = std::max(proposal, *after_loss);
  }
  if (use) {
    const double safe =
        *use > 0 ? std::min(kUsualMost, std::floor(PlanSettings().hot_cpu / *use)) : kUsualMost;
    why += fmt::format(" VMs now use {} of their cpus", percent_text(use, 0));
    why += safe >= 1 ? fmt::format(", so at {:g} no host should be hot.", safe) : ".";
    proposal = std::max(proposal, safe);
  }
  return comment(why) +
         fmt::format("cpu_overcommit = {:g}\n", std::min(std::ceil(proposal), limits::kOvercommit));
}

std::string memory_lines(const std::vector<HostTally>& hosts) {
  constexpr double kSteps = 20;
  const HostTally& fullest = *std::ranges::max_element(hosts, {}, &HostTally::memory_ratio);
  const double proposal =
      std::clamp(std::ceil(fullest.memory_ratio() * kSteps) / kSteps, 1.0, limits::kOvercommit);
  return comment(fmt::format("The fullest host, {}, has given VMs {} of its memory beyond the reserve. {}",
                             fullest.spec.name, percent_text(fullest.memory_ratio(), 0),
                             proposal > 1
                                 ? "This accepts that. With 1, plans would move VMs until no host is over."
                                 : "Above 1, VMs that fill their memory would make a host swap.")) +
         fmt::format("memory_overcommit = {:g}\n", proposal);
}

std::string reserve_lines(const HostTally& host) {
  const std::string why =
      host.own_memory
          ? fmt::format("{} uses {:.1f} GiB beyond its VMs. This rounds that up", host.spec.name,
                        to_gib(std::max<Mebibytes>(*host.own_memory, 0)))
          : fmt::format("What {} uses beyond its VMs is unknown. This is 5%, rounded up", host.spec.name);
  return comment(why + " to a whole GiB or more, within a quarter of its memory.") +
         fmt::format("reserved_memory_gib = {}\n", host.reserve() / kGib);
}

bool has_own_limits(const HostTally& host) {
  return host.spec.reserved_memory > 0 || host.spec.cpu_overcommit != 1 || host.spec.memory_overcommit != 1;
}

}  // namespace

std::string proposed_tables(const Snapshot& snapshot) {
  const std::vector<HostTally> hosts = tally_hosts(snapshot);
  if (hosts.empty()) return "[defaults]\n" + comment("No host is up, so nothing is proposed.");
  if (std::ranges::any_of(hosts, has_own_limits)) {
    return "[defaults]\n" + comment(
                                "The platform has its own overcommit ratios and reserves, which Berth reads, "
                                "so none is proposed.");
  }
  const HostTally& leanest = *std::ranges::min_element(hosts, {}, &HostTally::reserve);
  std::string tables =
      "[defaults]\n" + cpu_lines(hosts, cpu_use(snapshot)) + memory_lines(hosts) + reserve_lines(leanest);
  for (const HostTally& host : hosts) {
    if (host.reserve() > leanest.reserve())
      tables += fmt::format("\n[hosts.{}]\n{}", json_quoted(host.spec.name), reserve_lines(host));
  }
  return tables;
}

}  // namespace berth
