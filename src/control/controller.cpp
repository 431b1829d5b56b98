#include "control/controller.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/error.h"
#include "check/plan_check.h"

namespace berth {

Controller::Controller(Fleet& fleet, History& history, Policy& policy, Journal& journal,
                       const ControlSettings& settings, Millis begin)
    : fleet_(fleet),
      history_(history),
      policy_(policy),
      settings_(settings),
      executor_(fleet, journal, settings.executor),
      budget_(settings.move_budget, begin),
      next_review_(begin) {}

VmId Controller::introduce(VmSpec spec, std::span<const Trait> traits, Millis now, bool found_running) {
  history_.add_request({.first_seen = now, .size = spec.size, .age_known = !found_running}, traits);
  const VmId vm = fleet_.add_vm(std::move(spec));
  policy_.meet(vm, now);
  return vm;
}

void Controller::observe(const Event& event) {
  budget_.advance(event.time, fleet_.running_vms());
  history_.apply(event);
  const HostId other = fleet_.apply(event);
  if (!event.vm || !event.is_logged()) return;
  for (const HostId host : {event.host, other}) {
    if (host) policy_.host_changed(host, event);
  }
}

Step Controller::step(Millis now, std::span<const Report> reports) {
  if (now >= next_review_) review(now);
  Step step = executor_.step(now, reports);
  step.wake_at = std::min(step.wake_at, next_review_);
  return step;
}

void Controller::review(Millis now) {
  next_review_ = now + settings_.review_every_ms;
  budget_.advance(now, fleet_.running_vms());
  // One plan at a time: a second would be built on moves that may yet fail.
  const std::size_t max_moves = executor_.idle() ? budget_.left_after(executor_.moves_committed()) : 0;
  Plan plan = policy_.review(now, max_moves);
  const auto moves = std::ranges::count(plan.actions, ActionType::kMigrate, &Action::type);
  ensure(std::cmp_less_equal(moves, max_moves), "a policy keeps to its budget");
  if (const auto fault = plan_fault(fleet_, plan))
    throw std::logic_error("a policy's plan is unsound: " + *fault);
  executor_.submit(plan, now);
  for (std::string& note : plan.notes) notes_.push_back({now, std::move(note)});
}

}  // namespace berth
