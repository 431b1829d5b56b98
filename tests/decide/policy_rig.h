// Drives a policy by hand, with lifetimes that the test dictates.
#pragma once

#include <memory>
#include <string_view>
#include <utility>

#include "decide/policies/registry.h"
#include "support/small_fleet.h"

namespace berth {

class PolicyRig : public LifetimePredictor {
 public:
  PolicyRig(std::string_view name, IdVector<HostId, HostSpec> hosts, const PolicySettings& settings = {})
      : fleet(std::move(hosts)), info_(find_policy(name)), settings_(settings), policy_(make()) {}

  SurvivalCurve predict(VmId vm, Millis time) override {
    return SurvivalCurve::ending_after(std::max(ends_[vm] - time, kMinute));
  }

  // Lets the policy choose. Returns the host's index, or -1 for a rejection.
  int request(Resources size, Millis lifetime = kHour, bool migratable = true) {
    const VmId vm = meet(size, lifetime, migratable);
    const HostId host = policy_->place(vm, now);
    if (host) apply({now, EventType::kPlace, vm, host});
    return host ? static_cast<int>(host.index()) : -1;
  }

  // A VM found already running.
  VmId put(std::size_t host, Resources size, Millis lifetime = kHour, bool migratable = true) {
    const VmId vm = meet(size, lifetime, migratable);
    apply({now, EventType::kPlace, vm, HostId(host), true});
    return vm;
  }

  void exit(VmId vm) { apply({now, EventType::kExit, vm, fleet.host_of(vm)}); }
  Plan review(std::size_t max_moves = 0) { return policy_->review(now, max_moves); }

  void carry_out(const Plan& plan) {
    for (const Action& action : plan.actions) {
      apply({now, EventType::kMigrateStart, action.vm, action.host});
      apply({now, EventType::kMigrateEnd, action.vm, action.host});
    }
  }

  // Replaces the policy with a new one that knows only what the old one saved.
  void restart() {
    SavedState state;
    StateArchive saving = StateArchive::saving_to(state);
    policy_->exchange_state(saving);
    policy_ = make();
    StateArchive restoring = StateArchive::restoring_from(state);
    policy_->exchange_state(restoring);
  }

  Millis end_of(VmId vm) const { return ends_[vm]; }

  Fleet fleet;
  Millis now = 0;

 private:
  std::unique_ptr<Policy> make() {
    const LifetimeClasses classes =
        info_.own_edges.empty() ? LifetimeClasses() : LifetimeClasses{info_.own_edges};
    return info_.make({fleet, *this, classes, settings_, 1});
  }

  VmId meet(Resources size, Millis lifetime, bool migratable) {
    const VmId vm = request_vm(fleet, size, migratable);
    ends_.add(now + lifetime);
    policy_->meet(vm, now);
    return vm;
  }

  void apply(const Event& event) {
    const HostId other = fleet.apply(event);
    policy_->host_changed(event.host, event);
    if (other) policy_->host_changed(other, event);
  }

  const PolicyInfo& info_;
  PolicySettings settings_;
  IdVector<VmId, Millis> ends_;
  std::unique_ptr<Policy> policy_;
};

}  // namespace berth
