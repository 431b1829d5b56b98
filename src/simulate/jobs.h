// The work that batch, web and stateful VMs do, and what pauses, slows or undoes it.
// A batch VM's work is the time that it took in the trace, and it ends when that is done.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "fleet/fleet.h"
#include "simulate/results.h"
#include "simulate/schedule.h"

namespace berth {

class Jobs {
 public:
  // How much work a stateful VM does between checkpoints on a host. Absent for none.
  using CheckpointRule = std::function<std::optional<Millis>(VmId, HostId)>;

  Jobs(const Schedule& schedule, const Fleet& fleet, CheckpointRule checkpoints);

  // Call before the fleet applies the event.
  void observe(const Event& event);
  void pause(VmId vm, Millis now, Millis duration);
  // Call for a host whose load or VMs have changed, before time moves on.
  void set_load(HostId host, double load, Millis now);

  Millis next_due() const { return due_.empty() ? kNever : due_.begin()->first; }
  // Takes the checkpoints that are due, until it comes to a batch VM that has finished, if any.
  VmId next_finished(Millis now);

  // Once, at the trace's end.
  void report(RunResult& result);

 private:
  struct Job {
    Millis work = kNever;
    double done = 0;
    Millis counted_to = 0;
    Millis paused_until = kNever;  // For ever while it has no host.
    double load = 0;               // Of its host.
    Millis due = kNever;
    double saved = 0;   // The work in its last whole checkpoint.
    double saving = 0;  // And in its latest, which is whole from `saved_at`.
    Millis saved_at = 0;
    std::optional<Millis> checkpoint_every;
    Millis down_until = -kNever;  // When it works again after a crash.

    double next_checkpoint() const;
  };

  void arrive(const Event& event, Job& job);
  void crash(VmId vm, Job& job, Millis now);
  void close(VmId vm, Job& job, Millis now, bool finished);
  void catch_up(VmId vm, Job& job, Millis now);
  void reschedule(VmId vm, Job& job);

  const Schedule& schedule_;
  const Fleet& fleet_;
  CheckpointRule checkpoints_;
  std::map<VmId, Job> jobs_;  // Those that have been requested and have not ended.
  std::set<std::pair<Millis, VmId>> due_;
  std::optional<BatchResult> batch_;
  std::optional<WebResult> web_;
  FailureResult failures_;
};

}  // namespace berth
