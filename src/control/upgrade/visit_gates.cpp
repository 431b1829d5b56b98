#include "control/upgrade/visit_gates.h"

#include <fmt/core.h>

namespace berth {

using Stage = VisitRecord::Stage;

std::optional<std::string> VisitGates::ask(Gate& gate, Gate::Moment moment) {
  asked_ = gate.name();
  const std::optional<std::string> found = gate.objection(visit_.host, moment);
  asked_.clear();
  if (!found) return std::nullopt;
  return fmt::format("the gate {} objects{}: {}", gate.name(),
                     visit_.stage == Stage::kSoaking ? " after the soak" : "", *found);
}

bool VisitGates::pass(Gate::Moment moment) {
  for (const std::shared_ptr<Gate>& gate : site_.parts.gates) {
    const std::optional<std::string> why = ask(*gate, moment);
    if (!why) continue;
    if (visit_.waited() < gate->timeout_ms()) {
      visit_.tell("waiting, as " + *why);
    } else if (visit_.stage <= Stage::kStopping) {
      visit_.cancel(*why);
    } else {
      visit_.fail(*why);
    }
    return false;
  }
  return true;
}

std::optional<std::string> VisitGates::objection(Gate::Moment moment) {
  for (const std::shared_ptr<Gate>& gate : site_.parts.gates) {
    if (auto why = ask(*gate, moment)) return why;
  }
  return std::nullopt;
}

void VisitGates::hold() {
  for (const std::shared_ptr<Gate>& gate : site_.parts.gates) {
    asked_ = gate->name();
    if (visit_.holds.contains(gate->name()) || gate->needs_hold(visit_.host)) {
      visit_.holds.insert(gate->name());
      visit_.save();
      gate->hold();
    }
    asked_.clear();
  }
}

std::exception_ptr VisitGates::release() {
  std::exception_ptr failure;
  for (const std::shared_ptr<Gate>& gate : site_.parts.gates) {
    if (!visit_.holds.contains(gate->name())) continue;
    try {
      visit_.save();  // It checks the lease.
      gate->release();
      visit_.holds.erase(gate->name());
      visit_.save();
    } catch (const RemoteError&) {
      failure = std::current_exception();
    }
  }
  return failure;
}

}  // namespace berth
