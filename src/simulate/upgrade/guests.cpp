#include "simulate/upgrade/guests.h"

#include <algorithm>
#include <array>

namespace berth {

ReplayGuests::ReplayGuests(const UpgradeWorld& world) : world_(world) {
  for (const HostSpec& host : world.hosts) hosts_.add({.free = host.allocatable()});
}

void ReplayGuests::advance(Millis now) {
  now_ = now;
  while (true) {
    const VmId next(host_of_.size());
    const Millis arrival = next.index() < world_.vms.size() ? vm(next).start : kNever;
    const Millis exit = exits_.empty() ? kNever : exits_.top().first;
    if (std::min(arrival, exit) > now) return;
    if (arrival < exit) {
      arrive(next);
      continue;
    }
    put(exits_.top().second, {});
    history_.apply({.time = exit, .type = EventType::kExit, .vm = exits_.top().second});
    exits_.pop();
  }
}

void ReplayGuests::arrive(VmId id) {
  const WorkloadVm& request = vm(id);
  const HostId host = best_fit(id);
  host_of_.add({});
  history_.add_request({.first_seen = std::max(request.start, -kUpgradeRunInMs),
                        .size = request.size,
                        .age_known = request.start >= -kUpgradeRunInMs,
                        .ran = static_cast<bool>(host)},
                       std::array{Trait{Category(request.tenant)}, Trait{Category(request.image)}});
  if (!host) return;
  put(id, host);
  exits_.emplace(request.end, id);
}

bool ReplayGuests::fits(VmId id, HostId host) const {
  return !hosts_[host].closed && hosts_[host].free.covers(vm(id).size);
}

HostId ReplayGuests::best_fit(VmId id) const {
  HostId best;
  double least = HUGE_VAL;
  for (const HostId host : hosts_.ids()) {
    if (!fits(id, host)) continue;
    const Resources& size = world_.hosts[host].size;
    const double free =
        ratio(hosts_[host].free.cpus, size.cpus) + ratio(hosts_[host].free.memory, size.memory);
    if (free < least) best = host;
    least = std::min(least, free);
  }
  return best;
}

void ReplayGuests::put(VmId id, HostId host) {
  if (const HostId from = std::exchange(host_of_[id], host)) {
    hosts_[from].free += vm(id).size;
    std::erase(hosts_[from].vms, id);
  }
  if (!host) return;
  hosts_[host].free -= vm(id).size;
  hosts_[host].vms.push_back(id);
}

Snapshot ReplayGuests::snapshot(IdVector<VmId, VmId>& ids) const {
  Snapshot snapshot{.cluster = "synthetic"};
  for (const HostId host : hosts_.ids()) {
    snapshot.hosts.add({.spec = world_.hosts[host],
                        .state = hosts_[host].closed ? HostState::kMaintenance : HostState::kOn});
    for (const VmId id : hosts_[host].vms) {
      snapshot.vms.add(
          {.spec = {.name = "vm-" + std::to_string(id.index()), .size = vm(id).size}, .host = host});
      ids.add(id);
    }
  }
  return snapshot;
}

ReplayGuests::Drained ReplayGuests::drain(const Visit& visit, const IdVector<VmId, VmId>& ids,
                                          const UpgradeSettings& settings) {
  Drained drained;
  const auto move = [&](VmId id, HostId to) {
    drained.time_ms += estimate_migration({.size = vm(id).size}, world_.hosts[host_of_[id]], world_.hosts[to],
                                          settings.migration)
                           .total_ms;
    ++drained.migrations;
    put(id, to);
  };
  set_closed(visit.host, true);
  for (const Change& change : visit.drain) {
    if (change.vm && host_of_[ids[change.vm]] == change.from && fits(ids[change.vm], change.to))
      move(ids[change.vm], change.to);
  }
  std::vector<VmId> left = hosts_[visit.host].vms;
  std::vector<VmId> overdue;
  Millis wait_ms = 0;
  for (const VmId awaited : visit.awaited) {
    if (std::erase(left, ids[awaited]) == 0) continue;
    const Millis remaining_ms = vm(ids[awaited]).end - now_;
    wait_ms = std::max(wait_ms, std::min(remaining_ms, settings.exit_wait_ms));
    if (remaining_ms > settings.exit_wait_ms) overdue.push_back(ids[awaited]);
  }
  const auto move_anywhere = [&](const std::vector<VmId>& vms) {
    for (const VmId id : vms) {
      const HostId target = best_fit(id);
      if (target) move(id, target);
      drained.empty = drained.empty && target;
    }
  };
  move_anywhere(left);
  drained.time_ms = std::max(drained.time_ms, wait_ms);
  move_anywhere(overdue);
  return drained;
}

}  // namespace berth
