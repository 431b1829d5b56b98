// A policy is a deterministic state machine: the same calls in the same order give the same answers.
// It sees the fleet, the time it is told and predictions, and nothing else. Not thread-safe.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "decide/dvla/settings.h"
#include "decide/pack/settings.h"
#include "decide/place/placer.h"
#include "decide/power/settings.h"
#include "decide/prices.h"
#include "decide/state_archive.h"
#include "fleet/fleet.h"
#include "fleet/plan.h"
#include "predict/lifetime/classes.h"
#include "predict/lifetime/predictor.h"
#include "predict/migration.h"

namespace berth {

struct PolicySettings {
  HostSearch search = HostSearch::kIndex;
  DvlaSettings dvla;
  PackSettings pack;
  PowerSettings power;
  Prices prices;
  MigrationSettings migration;
};

// The fleet and predictor outlive the policy.
struct PolicyContext {
  Fleet& fleet;  // Mutable for trials alone.
  LifetimePredictor& predictor;
  LifetimeClasses classes;  // The ones that the predictor was trained for.
  PolicySettings settings;
  std::uint64_t seed = 0;
  bool samples_come = false;          // VMs' use is measured.
  std::optional<double> move_budget;  // Absent for no cap.
};

class Policy {
 public:
  virtual ~Policy() = default;

  // Called once for each VM before it is placed, also when it was found already running.
  virtual void meet(VmId /*vm*/, Millis /*now*/) {}

  // For a new VM, or one that is waiting. None rejects a new one, unless the policy `queues` it.
  virtual HostId place(VmId vm, Millis now) = 0;

  // Whether a new VM that got no host should wait. A review follows at once, which may wake a host.
  virtual bool queues(VmId /*vm*/) const { return false; }

  // Puts the waiting VMs in the order in which they are offered to `place`. They come oldest first.
  virtual void order_waiting(std::vector<VmId>& /*vms*/, Millis /*now*/) {}

  // Called when a sample has ended, for the VMs that it covers. `Fleet::use` has their values.
  virtual void use_sampled(std::span<const VmId> /*vms*/, Millis /*now*/) {}

  // How much work a stateful VM that has just reached this host should do between checkpoints.
  virtual std::optional<Millis> checkpoint_interval(VmId /*vm*/, HostId /*host*/) const {
    return std::nullopt;
  }

  // Called after an event has changed the VMs on a host or bound for it.
  virtual void host_changed(HostId /*host*/, const Event& /*cause*/) {}

  // Called at intervals, and for a policy that watches load also after each sample and when a host
  // warns or fails. The plan has at most `max_moves` migrations. Earlier plans may still be under way.
  virtual Plan review(Millis now, std::size_t max_moves) = 0;

  virtual void exchange_state(StateArchive& /*archive*/) {}
};

}  // namespace berth
