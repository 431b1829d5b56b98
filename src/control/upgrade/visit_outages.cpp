#include "control/upgrade/visit_outages.h"

#include <fmt/core.h>

#include <exception>
#include <utility>
#include <vector>

#include "base/phrases.h"
#include "fleet/fit.h"

namespace berth {
namespace {

using Stage = VisitRecord::Stage;
using State = OutageRecord::State;

// A guest that is still booting misses the first request.
constexpr Millis kAskGuestEvery = kMinute;

}  // namespace

std::optional<std::string> VisitOutages::objection() {
  for (const OutageRecord& outage : visit_.outages) {
    const SnapshotVm* vm = site_.find_vm(outage.vm);
    if (outage.state != State::kPlanned || vm == nullptr || !vm->spec.active() ||
        vm->host != site_.find_host(visit_.host))
      continue;
    // The room on its target may be what the drain has yet to make.
    const bool drained = visit_.stage > Stage::kDraining;
    if (auto why = own_objection(drained ? outage : OutageRecord{.vm = outage.vm}, *vm)) return why;
    const bool target_is_up = drained || is_up(site_.state_of(outage.target));
    try {
      site_.parts.cluster.guests->check(outage.vm, visit_.host, target_is_up ? outage.target : "");
    } catch (const RemoteError& error) {
      if (!error.did_nothing()) throw;
      return fmt::format("{} was left running ({})", vm->spec.label(), error.what());
    }
  }
  return std::nullopt;
}

std::optional<std::string> VisitOutages::own_objection(const OutageRecord& outage, const SnapshotVm& vm) {
  if (!site_.parts.cluster.guests) return "the platform has no way to stop " + vm.spec.label();
  if (site_.settings.is_own(vm.spec.name) || site_.settings.is_own(vm.spec.display_name))
    return "Berth itself runs in " + vm.spec.label();
  if (outage.target.empty()) return std::nullopt;
  const Snapshot& snapshot = site_.view();
  const HostId target = site_.find_host(outage.target);
  if (target && fits(Fleet(snapshot), VmId(&vm - &*snapshot.vms.begin()), target)) return std::nullopt;
  return fmt::format("{} can no longer take {}", outage.target, vm.spec.label());
}

bool VisitOutages::take_down() {
  std::vector<std::string> unready;
  for (OutageRecord& outage : visit_.outages) {
    take_down(outage);
    if (visit_.stage != Stage::kStopping) return false;
    const bool rests = outage.state == State::kStopped && outage.target.empty();
    if (!rests && outage.state != State::kOver) unready.push_back(outage.vm);
  }
  if (!unready.empty() && visit_.waited() > site_.settings.shutdown_timeout_ms) {
    visit_.cancel(fmt::format("{} did not shut down or start again within {}, and Berth forces no guest",
                              list_text(unready), duration_text(site_.settings.shutdown_timeout_ms)));
  }
  return unready.empty();
}

void VisitOutages::take_down(OutageRecord& outage) {
  if (outage.state == State::kPlanned || outage.state == State::kStopping) {
    const SnapshotVm* vm = site_.find_vm(outage.vm);
    const bool here = vm != nullptr && vm->host == site_.find_host(visit_.host);
    visit_.require_up();
    if (!here || (!vm->spec.active() && outage.state == State::kPlanned)) {
      outage.state = State::kOver;  // Berth did not stop it, and so will not start it.
    } else if (!vm->spec.active()) {
      outage.state = outage.target.empty() ? State::kStopped : State::kMoving;
    } else if (const auto why = own_objection(outage, *vm)) {
      visit_.cancel(*why);
      return;
    } else {
      visit_.tell("shutting down " + vm->spec.label());
      ask_to_stop(outage);
      return;
    }
    visit_.save();
  }
  if (outage.state == State::kMoving) move(outage);
  if (outage.state == State::kStopped && !outage.target.empty()) start(outage);
}

void VisitOutages::ask_to_stop(OutageRecord& outage) {
  const bool is_first = std::exchange(outage.state, State::kStopping) == State::kPlanned;
  try {
    if (prepare_to_ask("stop " + outage.vm)) site_.parts.cluster.guests->stop(outage.vm, visit_.host);
  } catch (const RemoteError& error) {
    // A later request may be refused only because the first is being followed.
    if (!is_first || !error.did_nothing()) throw;
    outage.state = State::kPlanned;
    visit_.cancel(error.what());
  }
}

// To its target, or back from there.
void VisitOutages::move(OutageRecord& outage) {
  const bool returns = outage.state == State::kReturning;
  const std::string from = returns ? outage.target : visit_.host;
  const std::string to = returns ? visit_.host : outage.target;
  visit_.tell(fmt::format("moving {} to {}", outage.vm, to));
  try {
    visit_.save();  // It checks the lease.
    const bool arrived = site_.parts.cluster.guests->move_stopped(outage.vm, from, to);
    visit_.wait_anew();  // Copying a disk may take long.
    if (!arrived) return;
  } catch (const RemoteError& error) {
    // Unlike a refusal, a denial does not say where the VM is.
    if (error.kind() != RemoteError::Kind::kRefused && !(error.did_nothing() && rests_on(outage.vm, from)))
      throw;
    if (!returns) outage.target.clear();
    outage.state = State::kStopped;
    give_up(error.what());
    return;
  }
  if (returns) outage.target.clear();
  outage.state = State::kStopped;
  visit_.save();
  site_.look_again();
}

void VisitOutages::start(OutageRecord& outage) {
  const std::string home = outage.target.empty() ? visit_.host : outage.target;
  const SnapshotVm* vm = site_.find_vm(outage.vm);
  // A host that does not answer may take its list of VMs with it.
  if (vm == nullptr && site_.find_host(home) && !is_up(site_.state_of(home))) return;
  if (vm == nullptr || vm->spec.active()) {
    outage.state = State::kOver;
    visit_.save();
    return;
  }
  const std::string label = vm->spec.label();
  const Millis first = first_start_.try_emplace(outage.vm, site_.now()).first->second;
  if (site_.now() - first > site_.settings.shutdown_timeout_ms &&
      turn_back(outage, fmt::format("{} did not start on {}", label, home)))
    return;
  visit_.tell(fmt::format("starting {} on {}", label, home));
  try {
    if (prepare_to_ask(fmt::format("start {} on {}", outage.vm, home)))
      site_.parts.cluster.guests->start(outage.vm, home);
  } catch (const RemoteError& error) {
    if (error.kind() != RemoteError::Kind::kRefused || !turn_back(outage, error.what())) throw;
  }
}

// False if it is not on a target, or could not leave that before.
bool VisitOutages::turn_back(OutageRecord& outage, const std::string& why) {
  if (outage.target.empty() || !turned_back_.insert(outage.vm).second) return false;
  outage.state = State::kReturning;
  give_up(why);
  return true;
}

void VisitOutages::give_up(const std::string& why) {
  if (visit_.stage == Stage::kStopping) {
    visit_.cancel(why);
  } else {
    visit_.save();
    visit_.tell(why);
  }
}

// The request cannot be taken back, and the guest may yet follow it.
void VisitOutages::settle_shutdown(OutageRecord& outage) {
  const SnapshotVm* vm = site_.find_vm(outage.vm);
  const bool runs = vm != nullptr && vm->spec.active();
  if (runs && visit_.waited() < site_.settings.shutdown_timeout_ms) return;
  if (runs)
    site_.warn(outage.vm + " was asked to shut down, and still runs; if it stops later, start it yourself");
  outage.target.clear();
  outage.state = runs ? State::kOver : State::kStopped;
  visit_.save();
}

// One that is slow, or cannot be reached, keeps no other down.
bool VisitOutages::bring_back() {
  std::vector<std::string> down;
  std::exception_ptr unanswered;
  for (OutageRecord& outage : visit_.outages) {
    try {
      if (outage.state == State::kStopping) settle_shutdown(outage);
      if (outage.state == State::kMoving || outage.state == State::kReturning) move(outage);
      if (outage.state == State::kStopped) start(outage);
    } catch (const RemoteError& error) {
      if (error.did_nothing()) {
        site_.warn(error.what());
      } else {
        unanswered = std::current_exception();
      }
    }
    if (outage.is_down()) down.push_back(outage.vm);
  }
  if (unanswered) std::rethrow_exception(unanswered);
  if (!down.empty() && visit_.waited() > 2 * site_.settings.shutdown_timeout_ms)
    visit_.fail(list_text(down) + " did not start again");
  return down.empty();
}

bool VisitOutages::rests_on(const std::string& vm, const std::string& host) {
  site_.look_again();
  const SnapshotVm* seen = site_.find_vm(vm);
  return seen != nullptr && !seen->moving && seen->host == site_.find_host(host);
}

// Saving before each request also stops a process that has lost the lease since the first.
bool VisitOutages::prepare_to_ask(const std::string& request) {
  const auto [last, is_new] = last_asked_.try_emplace(request, site_.now());
  if (!is_new && site_.now() - last->second < kAskGuestEvery) return false;
  last->second = site_.now();
  visit_.save();
  return true;
}

}  // namespace berth
