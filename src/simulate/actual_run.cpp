#include "simulate/actual_run.h"

#include <algorithm>

#include "simulate/jobs.h"
#include "simulate/metrics/meters.h"
#include "simulate/record_feed.h"
#include "simulate/usage_feed.h"

namespace berth {
namespace {

class ActualRun {
 public:
  ActualRun(const Schedule& schedule, const ReplaySettings& settings)
      : schedule_(schedule),
        trace_(schedule.trace()),
        fleet_(trace_.hosts),
        history_(schedule.empty_history()),
        demand_(fleet_, !trace_.usage.times.empty()),
        jobs_(schedule, fleet_, [](VmId, HostId) { return std::nullopt; }),
        meters_(schedule, fleet_, history_, demand_, settings),
        usage_(schedule),
        recorded_on_(trace_.hosts.size(), true),
        now_(trace_.begin) {}

  RunResult run() {
    fleet_.expect_vms(schedule_.vm_count());
    for (const VmId vm : schedule_.vms()) {
      const TraceVm& request = schedule_.vm(vm);
      history_.add_request({.first_seen = schedule_.start(vm),
                            .size = request.spec.size,
                            .age_known = request.start.has_value()},
                           schedule_.traits(vm));
      fleet_.add_vm(request.spec);
    }
    const std::vector<RecordedChange> changes = recorded_changes(schedule_);
    for (auto next = changes.begin(); now_ <= trace_.finish;) {
      meters_.advance(now_);
      for (; next != changes.end() && next->time == now_; ++next) take(*next);
      end_instant();
      now_ = std::min(next == changes.end() ? kNever : next->time, usage_.next());
    }
    meters_.advance(trace_.finish);

    RunResult result{.policy = "actual"};
    jobs_.report(result);
    result.failures.reset();  // The record does not tell a crash from an exit.
    meters_.report(result);
    result.record = record_coverage(schedule_);
    return result;
  }

 private:
  void emit(EventType type, VmId vm, HostId host) {
    const Event event{now_, type, vm, host, type == EventType::kPlace && !schedule_.vm(vm).start};
    meters_.observe(event);
    demand_.observe(event);
    jobs_.observe(event);
    history_.apply(event);
    fleet_.apply(event);
  }

  void take(const RecordedChange& change) {
    const HostId from = change.vm ? fleet_.host_of(change.vm) : HostId();
    for (const HostId host : {from, change.host}) {
      if (host) touched_.push_back(host);
    }
    if (!change.vm) {
      recorded_on_[change.host] = change.type == RecordedChange::Type::kHostIsOn;
    } else if (change.type == RecordedChange::Type::kVmEnds) {
      emit(EventType::kExit, change.vm, from);
    } else if (!from) {
      emit(EventType::kPlace, change.vm, change.host);
    } else if (from != change.host) {
      emit(EventType::kMigrateStart, change.vm, change.host);
      emit(EventType::kMigrateEnd, change.vm, change.host);
    }
  }

  // A host that holds a VM is on, whatever else is recorded of it.
  void settle_power(HostId host) {
    const bool on = recorded_on_[host] || fleet_.occupied(host);
    if (on == is_up(fleet_.state(host))) return;
    emit(on ? EventType::kPowerOn : EventType::kPowerOff, {}, host);
    if (on) emit(EventType::kBooted, {}, host);
  }

  void end_instant() {
    for (const HostId host : touched_) settle_power(host);
    touched_.clear();
    if (usage_.next() == now_) usage_.advance(fleet_, demand_);
    demand_.take_changes([this](HostId host) {
      meters_.load().read(host, now_);
      jobs_.set_load(host, demand_.load(host), now_);
    });
  }

  const Schedule& schedule_;
  const Trace& trace_;
  Fleet fleet_;
  History history_;
  Demand demand_;
  Jobs jobs_;
  Meters meters_;
  UsageFeed usage_;
  IdVector<HostId, bool> recorded_on_;
  std::vector<HostId> touched_;  // In this instant.
  Millis now_;
};

}  // namespace

RunResult actual_run(const Schedule& schedule, const ReplaySettings& settings) {
  return ActualRun(schedule, settings).run();
}

}  // namespace berth
