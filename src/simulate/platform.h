// The simulated platform: it takes the executor's commands, lets each take its time, and breaks them
// off when a host fails.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "control/executor.h"
#include "simulate/results.h"
#include "simulate/transfers.h"

namespace berth {

using EventSink = std::function<void(const Event&)>;

class SimulatedPlatform {
 public:
  // Told for how long a VM that has just arrived was paused.
  using PauseSink = std::function<void(VmId, Millis)>;

  // `emit` must apply each event to the fleet.
  SimulatedPlatform(const Fleet& fleet, const MigrationSettings& migration, EventSink emit,
                    PauseSink on_pause = {});

  void carry_out(const PlatformCommand& command, Millis now);
  // An exit or a crash, which also ends the VM's migration.
  void vm_stops(VmId vm, EventType how, Millis now);
  // False in post-copy, when the VM no longer has a whole copy on its source.
  bool abort_move(VmId vm, Millis now);
  // By someone other than the executor. The host is off.
  void switch_on(HostId host, Millis now) { start_switching({}, host, EventType::kPowerOn, now); }
  // Likewise. The host is up and empty.
  void switch_off(HostId host, Millis now) { start_switching({}, host, EventType::kShutdown, now); }
  void host_fails(HostId host, Millis now);
  // It boots by itself if it was on when it failed.
  void host_is_repaired(HostId host, Millis now);

  Millis next_completion() const;
  void complete_due(Millis now);

  bool has_reports() const { return !reports_.empty(); }
  std::vector<Report> take_reports() { return std::exchange(reports_, {}); }

  void report(RunResult& result) const;

 private:
  struct Switching {
    Millis ends = kNever;
    ActionId action;  // None when nobody asked.
    bool was_on_at_failure = false;
  };

  void start(ActionId id, const Action& action, Millis now);
  void start_switching(ActionId id, HostId host, EventType opening, Millis now);
  void end_switching(HostId host, Report::Finding finding);
  Transfers::Transfer end_transfer(VmId vm, Report::Finding finding, Millis now);
  void conclude(ActionId id, Report::Finding finding);

  const Fleet& fleet_;
  EventSink emit_;
  PauseSink on_pause_;
  Transfers transfers_;
  IdVector<VmId, ActionId> moves_;
  IdVector<HostId, Switching> switching_;
  std::set<std::pair<Millis, HostId>> switches_due_;
  IdVector<ActionId, std::optional<Report::Finding>> findings_;
  std::vector<Report> reports_;
  Millis moving_ms_ = 0;
  Millis paused_ms_ = 0;
  std::size_t aborted_ = 0;
};

}  // namespace berth
