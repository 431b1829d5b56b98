// `berth capacity`: how many more VMs fit, found by really adding them.
#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "decide/explain/questions.h"
#include "decide/explain/remarks.h"
#include "decide/explain/wording.h"

namespace berth {
namespace {

// No real host runs this many, and counting further would take long for a tiny size.
constexpr std::size_t kMaxPerHost = 1000;

class Copies {
 public:
  Copies(Fleet& fleet, VmSpec vm) : fleet_(fleet), vm_(std::move(vm)), first_(fleet.vm_count()) {}

  VmId operator[](std::size_t index) {
    while (fleet_.vm_count() <= first_ + index) fleet_.add_vm(vm_);
    return VmId(first_ + index);
  }

 private:
  Fleet& fleet_;
  VmSpec vm_;
  std::size_t first_;
};

HostRoom room_on(Draft& draft, Copies& copies, HostId host) {
  Trial trial(draft.fleet());
  if (draft.can_wake(host)) trial.set_state(host, HostState::kOn);
  HostRoom room{.host = host};
  for (; room.more_vms < kMaxPerHost; ++room.more_vms) {
    room.limit = draft.obstacle(copies[room.more_vms], host, Caution::kKnownUse);
    if (room.limit != Misfit::kNone) break;
    trial.move(copies[room.more_vms], host);
  }
  return room;
}

// The most of `slots`, filled in order, that leave `failures` survivable.
std::size_t most_keeping_spare(Fleet& fleet, Copies& copies, const std::vector<HostId>& slots,
                               std::size_t failures) {
  Trial trial(fleet);
  std::size_t passing = 0;
  std::size_t failing = slots.size() + 1;
  while (failing - passing > 1) {
    const std::size_t count = (passing + failing) / 2;
    trial.undo_to(count);
    for (std::size_t index = trial.changes().size(); index < count; ++index)
      trial.move(copies[index], slots[index]);
    (Failover(fleet).first_fatal(failures) ? failing : passing) = count;
  }
  return passing;
}

// Each new VM goes to the host with the most room left, as `berth place` tends to put it.
std::vector<HostId> slots_roomiest_first(const Fleet& fleet, const std::vector<HostRoom>& rooms) {
  std::vector<std::pair<std::size_t, HostId>> ranked;
  for (const HostRoom& room : rooms) {
    if (fleet.state(room.host) != HostState::kOn) continue;
    for (std::size_t left = room.more_vms; left > 0; --left) ranked.emplace_back(left, room.host);
  }
  std::ranges::stable_sort(ranked, std::greater(), &std::pair<std::size_t, HostId>::first);
  std::vector<HostId> slots;
  slots.reserve(ranked.size());
  for (const auto& [left, host] : ranked) slots.push_back(host);
  return slots;
}

std::string summary_of(const Fleet& fleet, const CapacityReport& report, const FailoverVerdict& verdict) {
  const std::string room = fmt::format("There is room for {} of {}", count_text(report.more_vms, "more VM"),
                                       size_text(report.size));
  const std::string failures = count_text(report.failover.wanted, "host failure");
  if (report.failover.wanted == 0) return room + ".";
  if (verdict.fatal)
    return fmt::format("{}, but already none for {}: {}.", room, failures, fatal_text(fleet, *verdict.fatal));
  return fmt::format("{}, or for {} while keeping room for {}.", room, report.more_vms_keeping_spare,
                     failures);
}

}  // namespace

CapacityReport cluster_capacity(const Snapshot& snapshot, const VmSpec& vm, const PlanSettings& settings) {
  Fleet fleet(snapshot);
  Draft draft(fleet, settings);
  const FailoverVerdict verdict = draft.failover();
  CapacityReport report{.size = vm.size, .failover = verdict.summary};
  if (verdict.fatal && verdict.fatal->hosts.size() > 1) report.fatal_combination = verdict.fatal;
  Failover failover(fleet);
  for (const HostId host : fleet.hosts()) {
    if (is_up(fleet.state(host)) && fleet.occupied(host))
      report.failures.push_back(failover.outcome_of(std::span(&host, 1)));
  }

  Copies copies(fleet, vm);
  for (const HostId host : fleet.hosts()) {
    report.hosts.push_back(room_on(draft, copies, host));
    (draft.can_wake(host) ? report.more_vms_on_sleeping_hosts : report.more_vms) +=
        report.hosts.back().more_vms;
  }
  if (settings.spare_hosts == 0) {
    report.more_vms_keeping_spare = report.more_vms;
  } else if (!verdict.fatal) {
    report.more_vms_keeping_spare =
        most_keeping_spare(fleet, copies, slots_roomiest_first(fleet, report.hosts), settings.spare_hosts);
  }
  report.summary = summary_of(fleet, report, verdict);
  return report;
}

}  // namespace berth
