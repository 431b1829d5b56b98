// A policy is a deterministic state machine: the same calls in the same order give the same answers.
// It sees the fleet, the time it is told and predictions, and nothing else. Not thread-safe.
#pragma once

#include <cstdint>

#include "decide/dvla/settings.h"
#include "decide/place/placer.h"
#include "decide/state_archive.h"
#include "fleet/fleet.h"
#include "fleet/plan.h"
#include "predict/lifetime/classes.h"
#include "predict/lifetime/predictor.h"

namespace berth {

struct PolicySettings {
  HostSearch search = HostSearch::kIndex;
  DvlaSettings dvla;
};

// The fleet and predictor outlive the policy.
struct PolicyContext {
  Fleet& fleet;  // Mutable for trials alone.
  LifetimePredictor& predictor;
  LifetimeClasses classes;  // The ones that the predictor was trained for.
  PolicySettings settings;
  std::uint64_t seed = 0;
};

class Policy {
 public:
  virtual ~Policy() = default;

  // Called once for each VM before it is placed, also when it was found already running.
  virtual void meet(VmId /*vm*/, Millis /*now*/) {}

  // None rejects the request.
  virtual HostId place(VmId vm, Millis now) = 0;

  // Called after an event has changed the VMs on a host or bound for it.
  virtual void host_changed(HostId /*host*/, const Event& /*cause*/) {}

  // Called at intervals. The plan has at most `max_moves` migrations.
  virtual Plan review(Millis now, std::size_t max_moves) = 0;

  virtual void exchange_state(StateArchive& /*archive*/) {}
};

}  // namespace berth
