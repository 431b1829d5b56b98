// The simulated platform: it takes the executor's commands, and lets each take its time.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "control/executor.h"

namespace berth {

using EventSink = std::function<void(const Event&)>;

class SimulatedPlatform {
 public:
  // `emit` must apply each event to the fleet.
  SimulatedPlatform(const Fleet& fleet, EventSink emit) : fleet_(fleet), emit_(std::move(emit)) {}

  void carry_out(const PlatformCommand& command, Millis now);
  // Call before the VM's exit, which ends its migration.
  void vm_exits(VmId vm);

  Millis next_completion() const { return under_way_.empty() ? kNever : under_way_.begin()->first.first; }
  void complete_due(Millis now);

  bool has_reports() const { return !reports_.empty(); }
  std::vector<Report> take_reports() { return std::exchange(reports_, {}); }

 private:
  void start(ActionId id, const Action& action, Millis now);
  void conclude(ActionId id, Report::Finding finding);

  const Fleet& fleet_;
  EventSink emit_;
  std::map<std::pair<Millis, ActionId>, Event> under_way_;  // With the event that will complete each.
  IdVector<ActionId, std::optional<Report::Finding>> findings_;
  std::vector<Report> reports_;
};

}  // namespace berth
