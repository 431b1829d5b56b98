// The control loop of one cluster: events in, answers and commands out. Whoever drives it, the
// simulator or a live platform, owns the clock. Not thread-safe.
#pragma once

#include <span>
#include <vector>

#include "control/executor.h"
#include "control/move_budget.h"
#include "control/policy_note.h"
#include "decide/policy.h"
#include "fleet/history.h"

namespace berth {

struct ControlSettings {
  double move_budget = 0;
  Millis review_every_ms = 15 * kMinute;
  ExecutorSettings executor;
};

class Controller {
 public:
  Controller(Fleet& fleet, History& history, Policy& policy, Journal& journal,
             const ControlSettings& settings, Millis begin);

  // Makes a VM known, as a new request or as one found already running.
  VmId introduce(VmSpec spec, std::span<const Trait> traits, Millis now, bool found_running);
  // The host for an introduced VM, or none. The driver reports the outcome as an event.
  HostId choose_host(VmId vm, Millis now) { return policy_.place(vm, now); }

  void observe(const Event& event);
  Step step(Millis now, std::span<const Report> reports);

  const std::vector<PolicyNote>& notes() const { return notes_; }

 private:
  void review(Millis now);

  Fleet& fleet_;
  History& history_;
  Policy& policy_;
  ControlSettings settings_;
  Executor executor_;
  MoveBudget budget_;
  Millis next_review_;
  std::vector<PolicyNote> notes_;
};

}  // namespace berth
