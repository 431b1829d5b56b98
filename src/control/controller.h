// The control loop of one cluster: events in, answers and commands out. Whoever drives it, the
// simulator or a live platform, owns the clock. Not thread-safe.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "control/drain_ledger.h"
#include "control/executor.h"
#include "control/fleet_ground.h"
#include "control/policy_note.h"
#include "decide/move_budget.h"
#include "decide/policy.h"
#include "fleet/history.h"

namespace berth {

struct ControlSettings {
  std::optional<double> move_budget = 0;  // Absent for no cap.
  bool budget_covers_drains = false;      // Otherwise they have no cap, and cost the policy nothing.
  Millis review_every_ms = 15 * kMinute;
  // The policy also reviews when load or hosts change, and without waiting for its earlier plans.
  bool watches_load = false;
  bool queue_all = false;  // No request is rejected that some host could take.
  // How long it takes to be sure that a failed host is off, and that its VMs cannot run twice.
  Millis restart_delay_ms = kMinute;
  ExecutorSettings executor;
};

struct UseSample {
  VmId vm;
  VmUse use;
};

class Controller {
 public:
  Controller(Fleet& fleet, History& history, Policy& policy, Journal& journal,
             const ControlSettings& settings, Millis begin);

  // Makes a VM known, as a new request or as one found already running.
  VmId introduce(VmSpec spec, std::span<const Trait> traits, Millis now, bool found_running,
                 std::span<const RuleId> rules = {});
  // The host for an introduced VM, or none. The driver reports the outcome as an event.
  HostId choose_host(VmId vm, Millis now) { return policy_.place(vm, now); }
  // Whether a request that got no host waits, rather than being rejected.
  bool queues(VmId vm) const;
  // Finds hosts for waiting VMs. `place` must report each as an event before it returns.
  void serve_waiting(Millis now, const std::function<void(VmId, HostId)>& place);

  void observe(const Event& event);
  // What VMs used in the step that ended at `now`.
  void observe_use(std::span<const UseSample> samples, Millis now);

  // When `step` and `serve_waiting` next have work to do, if nothing happens before.
  Millis review_at() const { return next_review_; }
  Millis serve_at() const { return fleet_.waiting().empty() ? kNever : next_serving_; }
  Step step(Millis now, std::span<const Report> reports);

  // Queues the actions that empty a closed host, beside the policy's. The next step starts them.
  void drain(HostId host, Plan plan, Millis now);
  std::size_t moves_for_drains(Millis now);
  // The policy gets only what the budget has beyond this.
  void save_for_drains(std::size_t moves) { saved_for_drains_ = moves; }
  const DrainLedger& drains() const { return drains_; }

  const std::vector<PolicyNote>& notes() const { return notes_; }

 private:
  Millis first_chance(VmId vm) const;
  std::vector<VmId> in_serving_order(Millis now);
  bool calls_for_review(const Event& event) const;
  std::size_t moves_left(Millis now);
  void review(Millis now);

  Fleet& fleet_;
  History& history_;
  Policy& policy_;
  ControlSettings settings_;
  FleetGround ground_;
  DrainLedger drains_;
  Executor executor_;
  MoveBudget budget_;
  std::size_t saved_for_drains_ = 0;
  Millis next_review_;
  Millis next_serving_ = kNever;
  std::map<VmId, Millis> restart_at_;  // Of the crashed VMs that are waiting.
  std::vector<VmId> sampled_;
  std::vector<PolicyNote> notes_;
};

}  // namespace berth
