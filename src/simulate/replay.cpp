#include "simulate/replay.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "control/controller.h"
#include "simulate/metrics/meters.h"
#include "simulate/replay_predictor.h"

namespace berth {
namespace {

class Replay {
 public:
  Replay(const Schedule& schedule, const PolicyInfo& info, const ReplaySettings& settings,
         const ReplayListeners& listeners)
      : schedule_(schedule),
        trace_(schedule.trace()),
        info_(info),
        listeners_(listeners),
        move_budget_(settings.move_budget.value_or(*info.move_budget)),
        fleet_(trace_.hosts),
        history_(schedule.empty_history()),
        predictor_(schedule, history_, info, settings),
        policy_(info.make({fleet_, predictor_, predictor_.classes(), settings.policy, settings.seed})),
        controller_(fleet_, history_, *policy_, journal_,
                    {.move_budget = move_budget_, .executor = settings.executor}, trace_.begin),
        platform_(fleet_, [this](const Event& event) { emit(event); }),
        meters_(schedule, fleet_, history_, settings),
        exits_(schedule.exits()),
        now_(trace_.begin),
        wake_at_(trace_.begin) {}

  RunResult run() {
    place_standing_vms();
    for (; now_ <= trace_.finish; now_ = next_instant()) {
      meters_.advance(now_);
      take_exits();
      platform_.complete_due(now_);
      take_usage();
      take_requests();
      while (wake_at_ <= now_ || platform_.has_reports()) step_controller();
    }
    meters_.advance(trace_.finish);

    RunResult result = meters_.result();
    result.policy = info_.name;
    result.move_budget = move_budget_;
    result.predictions = predictor_.result();
    result.notes = controller_.notes();
    return result;
  }

 private:
  Millis next_request() const {
    return fleet_.vm_count() < schedule_.vm_count() ? schedule_.start(VmId(fleet_.vm_count())) : kNever;
  }
  Millis next_exit() const { return exits_.empty() ? kNever : schedule_.end(exits_.front()); }
  Millis next_usage() const {
    return usage_row_ < trace_.usage.times.size() ? trace_.usage.times[usage_row_] : kNever;
  }
  Millis next_instant() const {
    return std::min({next_request(), next_exit(), next_usage(), platform_.next_completion(), wake_at_});
  }

  void emit(const Event& event) {
    meters_.observe(event);
    controller_.observe(event);
    if (listeners_.on_event && event.is_logged()) listeners_.on_event(event);
  }

  VmId introduce_next() {
    const VmId vm(fleet_.vm_count());
    return controller_.introduce(schedule_.vm(vm).spec, schedule_.traits(vm), now_, !schedule_.vm(vm).start);
  }

  void answer(VmId vm) {
    const TraceVm& request = schedule_.vm(vm);
    const HostId host = request.host ? request.host : controller_.choose_host(vm, now_);
    emit({now_, host ? EventType::kPlace : EventType::kReject, vm, host, !request.start});
  }

  void place_standing_vms() {
    // Room for those whose host is given is set aside first, lest an earlier row take it.
    while (fleet_.vm_count() < schedule_.standing_count()) {
      const VmId vm = introduce_next();
      if (const HostId host = schedule_.vm(vm).host) emit({now_, EventType::kReserve, vm, host});
    }
    for (const VmId vm : fleet_.vms()) answer(vm);
  }

  void take_requests() {
    while (next_request() == now_) {
      const VmId vm = introduce_next();
      answer(vm);
      if (schedule_.end(vm) == now_) exit_if_running(vm);
    }
  }

  void take_exits() {
    for (; next_exit() == now_; exits_ = exits_.subspan(1)) {
      // A zero-length VM has yet to arrive.
      if (exits_.front().index() < fleet_.vm_count()) exit_if_running(exits_.front());
    }
  }

  void exit_if_running(VmId vm) {
    if (!fleet_.host_of(vm)) return;
    platform_.vm_exits(vm);
    emit({now_, EventType::kExit, vm, fleet_.host_of(vm)});
  }

  // The row that begins now sets the load. Only the row that has just ended joins the history.
  void take_usage() {
    if (next_usage() != now_) return;
    const UsageTable& usage = trace_.usage;
    const std::size_t width = usage.vms.size();
    for (std::size_t column = 0; column < width; ++column) {
      const VmId vm = schedule_.vm_in_row(usage.vms[column]);
      const float percent = usage.percents[usage_row_ * width + column];
      if (std::isnan(percent)) continue;
      meters_.load().set_demand(vm, schedule_.vm(vm).spec.size.cpus, percent);
      if (usage_row_ == 0 || vm.index() >= fleet_.vm_count() || !fleet_.host_of(vm)) continue;
      const float ended = usage.percents[(usage_row_ - 1) * width + column];
      if (!std::isnan(ended)) history_.add_use(vm, now_, ended / 100);
    }
    ++usage_row_;
  }

  void step_controller() {
    const Millis learn_at = predictor_.step(now_);
    const Step step = controller_.step(now_, platform_.take_reports());
    for (const PlatformCommand& command : step.commands) platform_.carry_out(command, now_);
    wake_at_ = std::min(step.wake_at, learn_at);
    if (listeners_.on_progress) {
      listeners_.on_progress(share_of(now_ - trace_.begin, trace_.finish - trace_.begin).value_or(1));
    }
  }

  const Schedule& schedule_;
  const Trace& trace_;
  const PolicyInfo& info_;
  const ReplayListeners& listeners_;
  double move_budget_;
  Fleet fleet_;
  History history_;
  ReplayPredictor predictor_;
  std::unique_ptr<Policy> policy_;
  Journal journal_;
  Controller controller_;
  SimulatedPlatform platform_;
  Meters meters_;
  std::span<const VmId> exits_;  // Those still to come.
  std::size_t usage_row_ = 0;
  Millis now_;
  Millis wake_at_;
};

}  // namespace

RunResult replay(const Schedule& schedule, const PolicyInfo& policy, const ReplaySettings& settings,
                 const ReplayListeners& listeners) {
  return Replay(schedule, policy, settings, listeners).run();
}

}  // namespace berth
