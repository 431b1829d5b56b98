#include "simulate/record_feed.h"

#include <algorithm>

namespace berth {
namespace {

using Type = RecordedChange::Type;

IdVector<VmId, std::span<const Placement>> placements_by_vm(const Schedule& schedule) {
  IdVector<VmId, std::span<const Placement>> by_vm(schedule.vm_count());
  for (const Placement& placement : schedule.trace().placements) {
    auto& own = by_vm[schedule.vm_in_row(placement.vm)];
    own = {own.empty() ? &placement : own.data(), own.size() + 1};
  }
  return by_vm;
}

HostId first_host(const TraceVm& vm, std::span<const Placement> placements) {
  return vm.host || placements.empty() ? vm.host : placements.front().host;
}

void add_host_changes(const Trace& trace, std::vector<RecordedChange>& changes) {
  HostId latest;
  for (const HostPeriod& period : trace.host_periods) {
    if (period.state == RecordedState::kUnknown) continue;
    changes.push_back({.time = period.host == latest ? period.start : trace.begin,
                       .type = period.state == RecordedState::kOn ? Type::kHostIsOn : Type::kHostIsDown,
                       .host = period.host});
    latest = period.host;
  }
}

}  // namespace

std::vector<RecordedChange> recorded_changes(const Schedule& schedule) {
  std::vector<RecordedChange> changes;
  add_host_changes(schedule.trace(), changes);
  const auto placements = placements_by_vm(schedule);
  for (const VmId vm : schedule.vms()) {
    const HostId first = first_host(schedule.vm(vm), placements[vm]);
    if (!first) continue;
    changes.push_back({schedule.start(vm), Type::kVmIsOn, vm, first});
    for (const Placement& placement : placements[vm])
      changes.push_back({placement.start, Type::kVmIsOn, vm, placement.host});
    if (schedule.vm(vm).end) changes.push_back({schedule.end(vm), Type::kVmEnds, vm, {}});
  }
  std::ranges::stable_sort(changes, {}, &RecordedChange::time);
  return changes;
}

RecordCoverage record_coverage(const Schedule& schedule) {
  const Trace& trace = schedule.trace();
  RecordCoverage coverage;
  const auto placements = placements_by_vm(schedule);
  double lived = 0;
  double placed = 0;
  for (const VmId vm : schedule.vms()) {
    lived += static_cast<double>(schedule.time_seen(vm));
    for (const Placement& placement : placements[vm])
      placed += static_cast<double>(placement.end - placement.start);
    if (!first_host(schedule.vm(vm), placements[vm])) ++coverage.vms_left_out;
  }
  double known = 0;
  for (const HostPeriod& period : trace.host_periods) {
    if (period.state == RecordedState::kOn || period.state == RecordedState::kOff)
      known += static_cast<double>(period.end - period.start);
  }
  coverage.placed_share = share_of(placed, lived).value_or(1);
  coverage.host_state_share =
      share_of(ratio(known, trace.hosts.size()), trace.finish - trace.begin).value_or(1);
  return coverage;
}

}  // namespace berth
