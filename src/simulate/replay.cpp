#include "simulate/replay.h"

#include <algorithm>
#include <memory>

#include "control/controller.h"
#include "decide/place/admission.h"
#include "fleet/fit.h"
#include "simulate/campaign/campaign_run.h"
#include "simulate/failure_feed.h"
#include "simulate/jobs.h"
#include "simulate/metrics/meters.h"
#include "simulate/replay_predictor.h"
#include "simulate/trace_rules.h"
#include "simulate/usage_feed.h"

namespace berth {
namespace {

ControlSettings control_settings(const Trace& trace, const PolicyInfo& info, const ReplaySettings& settings) {
  const bool watches_load = info.watches_load && has_load(trace);
  const std::optional<double> own_budget =
      watches_load && info.move_budget > 0 ? std::nullopt : std::optional(info.move_budget);
  return {.move_budget = settings.move_budget.has_value() ? settings.move_budget : own_budget,
          .budget_covers_drains = settings.move_budget.has_value(),
          .watches_load = watches_load,
          .queue_all = settings.queue,
          .restart_delay_ms = settings.restart_delay_ms,
          .executor = settings.executor};
}

// Following each host's demand would slow the traces that have no use for it.
bool needs_demand(const Trace& trace) {
  const auto has_profile = [](const TraceVm& vm) { return vm.spec.given_profile != nullptr; };
  return has_load(trace) || !trace.failures.empty() || std::ranges::any_of(trace.vms, has_profile);
}

class Replay {
 public:
  Replay(const Schedule& schedule, const PolicyInfo& info, const ReplaySettings& settings,
         const ReplayListeners& listeners)
      : schedule_(schedule),
        trace_(schedule.trace()),
        info_(info),
        listeners_(listeners),
        control_(control_settings(trace_, info, settings)),
        follows_demand_(needs_demand(trace_)),
        rules_(schedule),
        fleet_(trace_.hosts, rules_.without_members()),
        history_(schedule.empty_history()),
        predictor_(schedule, history_, info, settings),
        policy_(info.make({fleet_, predictor_, predictor_.classes(), settings.policy, settings.seed,
                           !trace_.usage.times.empty(), control_.move_budget})),
        controller_(fleet_, history_, *policy_, journal_, control_, trace_.begin),
        demand_(fleet_, !trace_.usage.times.empty()),
        jobs_(schedule, fleet_,
              [this](VmId vm, HostId host) { return policy_->checkpoint_interval(vm, host); }),
        platform_(
            fleet_, settings.policy.migration, [this](const Event& event) { emit(event); },
            [this](VmId vm, Millis pause) { jobs_.pause(vm, now_, pause); }),
        meters_(schedule, fleet_, history_, demand_, settings),
        usage_(schedule),
        failures_(trace_),
        exits_(schedule.exits()),
        now_(trace_.begin),
        wake_at_(trace_.begin) {
    if (!trace_.campaign) return;
    campaign_.emplace(*trace_.campaign, settings.upgrades.value_or(usual_upgrade_method(info)), settings,
                      CampaignRun::Stage{fleet_, history_, controller_, platform_,
                                         [this](const Event& event) { emit(event); }, listeners.on_visit});
  }

  RunResult run() {
    fleet_.expect_vms(schedule_.vm_count());
    place_standing_vms();
    start_hosts_as_recorded();
    for (; now_ <= trace_.finish; now_ = next_instant()) play_instant();
    now_ = trace_.finish;
    meters_.advance(now_);
    for (const VmId vm : std::vector(fleet_.waiting().begin(), fleet_.waiting().end())) {
      if (!history_.record(vm).ran) emit({now_, EventType::kReject, vm, {}});
    }

    RunResult result{.policy = std::string(info_.name), .move_budget = control_.move_budget};
    platform_.report(result);
    jobs_.report(result);
    meters_.report(result);
    result.predictions = predictor_.result();
    result.notes = controller_.notes();
    if (campaign_) campaign_->report(result, now_);
    return result;
  }

 private:
  Millis next_request() const {
    return fleet_.vm_count() < schedule_.vm_count() ? schedule_.start(VmId(fleet_.vm_count())) : kNever;
  }
  Millis next_exit() const { return exits_.empty() ? kNever : schedule_.end(exits_.front()); }
  Millis next_control() const {
    return std::min({platform_.next_completion(), controller_.review_at(), controller_.serve_at(), wake_at_,
                     campaign_ ? campaign_->next() : kNever});
  }
  Millis next_instant() const {
    return std::min(
        {next_request(), next_exit(), usage_.next(), failures_.next(), jobs_.next_due(), next_control()});
  }

  void play_instant() {
    meters_.advance(now_);
    take_exits();
    platform_.complete_due(now_);
    while (failures_.next() == now_) take_failure(failures_.take());
    if (usage_.next() == now_) {
      const auto samples = usage_.advance(fleet_, demand_);
      if (!samples.empty()) controller_.observe_use(samples, now_);
    }
    serve_waiting();
    take_requests();
    run_controller();
    wake_standby();
    demand_.take_changes([this](HostId host) {
      meters_.load().read(host, now_);
      jobs_.set_load(host, demand_.load(host), now_);
    });
  }

  void emit(const Event& event) {
    meters_.observe(event);
    if (follows_demand_) {
      demand_.observe(event);
      jobs_.observe(event);
    }
    controller_.observe(event);
    if (listeners_.on_event && event.is_logged()) listeners_.on_event(event);
  }

  VmId introduce_next() {
    const VmId vm(fleet_.vm_count());
    return controller_.introduce(unattended(schedule_.vm(vm).spec), schedule_.traits(vm), now_,
                                 !schedule_.vm(vm).start, rules_.of(vm));
  }

  void answer(VmId vm) {
    const TraceVm& request = schedule_.vm(vm);
    if (const HostId host = request.host ? request.host : controller_.choose_host(vm, now_)) {
      emit({now_, EventType::kPlace, vm, host, !request.start});
    } else {
      const bool waits = controller_.queues(vm) || standby_for(vm);
      emit({now_, waits ? EventType::kQueue : EventType::kReject, vm, {}, !request.start});
    }
  }

  // Without power curves no policy switches a host on, and one that is on and empty costs nothing.
  void start_hosts_as_recorded() {
    if (!has_power_curves(trace_)) return;
    for (const HostPeriod& period : trace_.host_periods) {
      const bool down = period.state == RecordedState::kOff || period.state == RecordedState::kFailed;
      if (period.start > now_ || !down || fleet_.occupied(period.host) || !is_up(fleet_.state(period.host)))
        continue;
      emit({now_, EventType::kPowerOff, {}, period.host});
      if (!control_.watches_load) standby_.push_back(period.host);
    }
  }

  HostId standby_for(VmId vm) const {
    const auto found = std::ranges::find_if(standby_, [&](HostId host) {
      const HostState state = fleet_.state(host);
      return (state == HostState::kOff || state == HostState::kBooting) &&
             may_place_once_up(fleet_, vm, host);
    });
    return found == standby_.end() ? HostId() : *found;
  }

  // For a policy that manages no power, this is the operator who switches a host on when room runs out.
  void wake_standby() {
    if (standby_.empty()) return;
    for (const VmId vm : fleet_.waiting()) {
      const HostId host = standby_for(vm);
      if (host && fleet_.state(host) == HostState::kOff) platform_.switch_on(host, now_);
    }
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
      // A host that boots at once can still take it in its turn.
      if (fleet_.is_waiting(vm)) run_controller();
      if (schedule_.end(vm) == now_) end_as_recorded(vm);
    }
  }

  void take_exits() {
    for (; next_exit() == now_; exits_ = exits_.subspan(1)) {
      // A zero-length VM has yet to arrive.
      if (exits_.front().index() < fleet_.vm_count()) end_as_recorded(exits_.front());
    }
    while (const VmId vm = jobs_.next_finished(now_)) platform_.vm_stops(vm, EventType::kExit, now_);
  }

  void end_as_recorded(VmId vm) {
    if (follows_demand_ && fleet_.spec(vm).profile().service == Service::kBatch) return;
    if (fleet_.is_waiting(vm) && !history_.record(vm).ran) {
      emit({now_, EventType::kReject, vm, {}});
    } else if (fleet_.host_of(vm) || fleet_.is_waiting(vm)) {
      platform_.vm_stops(vm, EventType::kExit, now_);
    }
  }

  void take_failure(const Event& event) {
    if (event.type == EventType::kHostWarn) emit(event);
    if (event.type == EventType::kHostFail && campaign_) campaign_->host_fails(event.host, now_);
    if (event.type == EventType::kHostFail) platform_.host_fails(event.host, now_);
    if (event.type == EventType::kHostRepair) platform_.host_is_repaired(event.host, now_);
  }

  void serve_waiting() {
    if (controller_.serve_at() > now_) return;
    controller_.serve_waiting(now_,
                              [this](VmId vm, HostId host) { emit({now_, EventType::kPlace, vm, host}); });
  }

  void run_controller() {
    while (next_control() <= now_ || platform_.has_reports()) {
      platform_.complete_due(now_);
      serve_waiting();
      if (campaign_) campaign_->step(now_);
      const Millis learn_at = predictor_.step(now_);
      const Step step = controller_.step(now_, platform_.take_reports());
      for (const PlatformCommand& command : step.commands) platform_.carry_out(command, now_);
      wake_at_ = std::min(step.wake_at, learn_at);
      if (listeners_.on_progress) {
        listeners_.on_progress(share_of(now_ - trace_.begin, trace_.finish - trace_.begin).value_or(1));
      }
    }
  }

  const Schedule& schedule_;
  const Trace& trace_;
  const PolicyInfo& info_;
  const ReplayListeners& listeners_;
  ControlSettings control_;
  bool follows_demand_;
  TraceRules rules_;
  Fleet fleet_;
  History history_;
  ReplayPredictor predictor_;
  std::unique_ptr<Policy> policy_;
  Journal journal_;
  Controller controller_;
  Demand demand_;
  Jobs jobs_;
  SimulatedPlatform platform_;
  Meters meters_;
  UsageFeed usage_;
  FailureFeed failures_;
  std::optional<CampaignRun> campaign_;
  std::span<const VmId> exits_;  // Those still to come.
  std::vector<HostId> standby_;  // They started off, and the policy cannot wake them.
  Millis now_;
  Millis wake_at_;
};

}  // namespace

RunResult replay(const Schedule& schedule, const PolicyInfo& policy, const ReplaySettings& settings,
                 const ReplayListeners& listeners) {
  return Replay(schedule, policy, settings, listeners).run();
}

}  // namespace berth
