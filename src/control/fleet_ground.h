// The ground of an executor whose Fleet is kept up to date by events.
#pragma once

#include "check/action_check.h"
#include "control/executor.h"

namespace berth {

// It changes the fleet only to reserve and release room for migrations.
class FleetGround : public Ground {
 public:
  explicit FleetGround(Fleet& fleet) : fleet_(fleet) {}

  std::optional<std::string> fault(const Action& action) override { return action_fault(fleet_, action); }

  void expect(const Action& action, Millis now) override {
    if (action.vm && fleet_.host_of(action.vm) == action.from && !fleet_.target_of(action.vm))
      fleet_.apply({now, EventType::kReserve, action.vm, action.host});
  }

  void forget(const Action& action, Millis now) override {
    if (action.vm && fleet_.target_of(action.vm) == action.host && !fleet_.migrating(action.vm))
      fleet_.apply({now, EventType::kRelease, action.vm, action.host});
  }

 private:
  Fleet& fleet_;
};

}  // namespace berth
