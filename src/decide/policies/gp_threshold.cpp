// Liu, Yu, Zhou and Cheng's scheduler: alerts from Gaussian-process forecasts, and fuzzy pairing.
#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "decide/alerts/fuzzy_score.h"
#include "decide/alerts/host_forecasts.h"
#include "decide/policies/each_policy.h"
#include "decide/power/hosts.h"
#include "decide/power/power_policy.h"

namespace berth {
namespace {

// So many failures to empty a host end the round, since the rest are more loaded still.
constexpr int kMaxFailures = 3;
constexpr double kAnyLoad = 1e9;

class GpThreshold : public PowerPolicy {
 public:
  explicit GpThreshold(const PolicyContext& context)
      : PowerPolicy(context),
        thresholds_(context.settings.power.thresholds),
        forecasts_(context.fleet, context.settings.power.forecaster),
        loads_(context.fleet.host_count()) {}

  void meet(VmId vm, Millis /*now*/) override {
    forecasts_.meet(vm);
    moves_.grow_to(vm);
  }

  // The fullest host that stays green, or else the least loaded.
  HostId place(VmId vm, Millis /*now*/) override {
    return best_host(vm, [&](HostId host) {
      const double load = (forecasts_.host_load(host) + forecasts_.coming_load(vm)) / cpus(host);
      return load <= thresholds_.upper ? -load : load;
    });
  }

  void host_changed(HostId host, const Event& cause) override {
    forecasts_.observe(cause);
    if (cause.type == EventType::kMigrateEnd && host == cause.host) ++moves_[cause.vm];
  }

  void use_sampled(std::span<const VmId> vms, Millis now) override { forecasts_.add_samples(vms, now); }

  Plan review(Millis now, std::size_t max_moves) override {
    forecasts_.refresh(now);
    for (const HostId host : fleet().hosts()) loads_[host] = forecasts_.host_load(host);
    PowerDraft draft = begin_draft(now, max_moves, [this](VmId vm, HostId from, HostId to) {
      loads_[from] -= forecasts_.coming_load(vm);
      loads_[to] += forecasts_.coming_load(vm);
    });
    wake_for_waiting(draft, frugal_first());
    // The executor starts moves in the order listed, as its caps allow.
    for (const HostId host : draft.failing_hosts()) relieve(draft, host, 0);
    if (awaiting_samples()) return draft.plan();
    for (const HostId host : with_alert(draft, Alert::kHot)) relieve(draft, host, thresholds_.upper);
    if (draft.settled() && !draft.booting() && draft.mark() == 0) consolidate(draft);
    return draft.plan();
  }

  void exchange_state(StateArchive& archive) override {
    forecasts_.exchange_state(archive);
    archive.list("moves", moves_);
  }

 private:
  double cpus(HostId host) const { return to_cpus(fleet().spec(host).size.cpus); }
  double load(HostId host) const { return loads_[host] / cpus(host); }
  Alert alert(const PowerDraft& draft, HostId host) const {
    return alert_for(fleet().failing(host), load(host), !draft.may_give(host), thresholds_);
  }
  HostRank frugal_first() const {
    return [this](HostId host) { return full_watts_per_cpu(fleet().spec(host)); };
  }

  // The furthest from green first.
  std::vector<HostId> with_alert(const PowerDraft& draft, Alert wanted) const {
    std::vector<HostId> hosts;
    std::ranges::copy_if(draft.open_hosts(), std::back_inserter(hosts),
                         [&](HostId host) { return alert(draft, host) == wanted; });
    std::ranges::stable_sort(hosts, {},
                             [&](HostId host) { return wanted == Alert::kHot ? -load(host) : load(host); });
    return hosts;
  }

  double score(const PowerDraft& draft, VmId vm, HostId target, double excess) const {
    const VmSpec& spec = fleet().spec(vm);
    const HostId source = fleet().host_of(vm);
    const double vm_load = forecasts_.coming_load(vm);
    const auto estimate =
        estimate_migration(spec, fleet().spec(source), fleet().spec(target), settings().migration);
    return fuzzy_score(
        {.source = std::min(alert(draft, source), Alert::kToEmpty),
         .target = alert(draft, target),
         .target_fullness = std::min((loads_[target] + vm_load) / cpus(target) / thresholds_.upper, 5.0),
         .importance = spec.profile().importance,
         .vm_load = vm_load,
         .excess = excess,
         .cost_s = to_seconds(disturbance_ms(estimate)),
         .busy_share = vm_load / std::max(to_cpus(spec.size.cpus), 1e-3),
         .earlier_moves = moves_[vm]});
  }

  // Moves the VM of the best pair. The target stays under `limit`.
  bool move_best_pair(PowerDraft& draft, HostId source, double excess, double limit, bool to_occupied) const {
    // Among equals the most frugal host is filled.
    std::tuple best(0.0, 0.0, VmId(), HostId());
    for (const VmId vm : draft.movable_on(source)) {
      const double vm_load = forecasts_.coming_load(vm);
      for (const HostId target : draft.open_hosts()) {
        if (loads_[target] + vm_load > limit * cpus(target) || (to_occupied && !fleet().occupied(target)))
          continue;
        if (!draft.can_take(vm, target)) continue;
        best = std::min(best, std::tuple(-1 - score(draft, vm, target, excess),
                                         full_watts_per_cpu(fleet().spec(target)), vm, target));
      }
    }
    return std::get<VmId>(best) && draft.move(std::get<VmId>(best), std::get<HostId>(best));
  }

  void relieve(PowerDraft& draft, HostId host, double down_to) const {
    const double before = load(host);
    const bool failing = fleet().failing(host);
    while (failing ? !draft.movable_on(host).empty() : load(host) > down_to) {
      const double excess = loads_[host] - down_to * cpus(host);
      if (move_best_pair(draft, host, excess, thresholds_.upper, false)) continue;
      // A failing host may not last through a boot.
      if (failing && move_best_pair(draft, host, excess, 1, false)) continue;
      if (failing && move_best_pair(draft, host, excess, kAnyLoad, false)) continue;
      const Draft::Mark mark = draft.mark();
      const bool woke = !draft.booting() && draft.wake(draft.best_sleeper({}, frugal_first()));
      if (woke && move_best_pair(draft, host, excess, thresholds_.upper, false)) continue;
      draft.undo_to(mark);
      break;
    }
    const std::string& name = fleet().spec(host).name;
    if (!draft.has_unexplained()) return;
    draft.explain(failing
                      ? fmt::format("red alert: {} is failing", name)
                      : fmt::format("red alert: {} is forecast to stay at {:.0f}% CPU", name, 100 * before));
  }

  void consolidate(PowerDraft& draft) const {
    std::size_t left_on = draft.open_hosts().size();
    int failures = 0;
    for (const HostId host : with_alert(draft, Alert::kToEmpty)) {
      if (left_on == 1 || failures == kMaxFailures) return;
      if (fleet().occupied(host) && !draft.may_empty(host)) continue;
      const double before = load(host);
      if (!draft.clear(host,
                       [&] { return move_best_pair(draft, host, loads_[host], thresholds_.upper, true); })) {
        ++failures;
        continue;
      }
      if (draft.sleep(host)) --left_on;
      draft.explain(fmt::format("yellow alert: {} is forecast to stay at or under {:.0f}% CPU",
                                fleet().spec(host).name, 100 * before));
    }
  }

  LoadThresholds thresholds_;
  HostForecasts forecasts_;
  IdVector<HostId, double> loads_;  // In cpus, with the draft's moves.
  IdVector<VmId, int> moves_;
};

}  // namespace

PolicyInfo gp_threshold_policy() {
  return {.name = "gp-threshold",
          .summary = "relieves and empties hosts whose forecast load passes a threshold",
          .make = make_policy<GpThreshold>,
          .main_with_load = true,
          .move_budget = kUsualMoveBudget,
          .watches_load = true};
}

}  // namespace berth
