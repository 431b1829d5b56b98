#include "decide/reserve/kept_room.h"

#include <algorithm>
#include <cmath>

#include "fleet/failover.h"

namespace berth::serve {
namespace {

// Up to these, trying every failure takes a few milliseconds.
constexpr std::size_t kMostHostsTried = 64;
constexpr double kMostRestartsTried = 10'000;

}  // namespace

KeptRoom::KeptRoom(Fleet& fleet, std::size_t spare_hosts) : fleet_(fleet), set_aside_(fleet.host_count()) {
  std::size_t hosts_on = 0;
  for (const HostId host : fleet.hosts()) hosts_on += fleet.state(host) == HostState::kOn ? 1 : 0;
  // No room makes up for the loss of every host.
  const std::size_t failures = std::min(spare_hosts, std::max<std::size_t>(hosts_on, 1) - 1);
  if (failures == 0) return;
  const double restarts =
      static_cast<double>(fleet.running_vms() + hosts_on) * std::pow(hosts_on, failures - 1);
  if (hosts_on <= kMostHostsTried && restarts <= kMostRestartsTried) {
    failures_to_try_ = Failover(fleet).judge(failures).summary.survivable;
  } else {
    set_aside(failures);
  }
}

void KeptRoom::set_aside(std::size_t failures) {
  Resources largest{1, 1};
  std::vector<HostId> hosts;
  for (const HostId host : fleet_.hosts()) {
    if (!is_up(fleet_.state(host))) continue;
    largest = most_of(largest, fleet_.capacity(host));
    if (fleet_.state(host) == HostState::kOn) hosts.push_back(host);
  }
  // In largest hosts. Room that is in pieces counts half, since VMs may not fit the pieces.
  IdVector<HostId, double> worth(fleet_.host_count());
  for (const HostId host : hosts) {
    const Resources& free = fleet_.free(host);
    const double share = std::min(ratio(free.cpus, largest.cpus), ratio(free.memory, largest.memory));
    worth[host] = share >= 1 ? 1 : share / 2;
  }
  std::ranges::sort(hosts, std::greater(), [&worth](HostId host) { return std::pair(worth[host], host); });
  double kept = 0;
  for (const HostId host : hosts) {
    if (kept >= static_cast<double>(failures) || worth[host] <= 0) return;
    set_aside_[host] = true;
    kept += worth[host];
  }
}

bool KeptRoom::survives_with(VmId vm, HostId host) const {
  if (failures_to_try_ == 0) return true;
  Trial trial(fleet_);
  trial.move(vm, host);
  return !Failover(fleet_).first_fatal(failures_to_try_);
}

}  // namespace berth::serve
