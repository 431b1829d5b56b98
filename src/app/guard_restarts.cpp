// A VM is started only when every host either answers without running it, or is confirmed to be off.
// The host is recorded first, and no other is tried until that one has refused or is off too.
#include <fmt/core.h>

#include <algorithm>

#include "app/guard_placement.h"
#include "app/guard_round.h"
#include "formats/values.h"
#include "store/action_log.h"

namespace berth {
namespace {

// Empty if the host is confirmed to be off.
std::string doubt_about(Power* power, const std::string& host) {
  try {
    const std::optional<bool> on = power == nullptr ? std::nullopt : power->is_on(host);
    if (on == false) return {};
    return host + (on ? " does not answer, but still has power"
                      : " does not answer, and no BMC confirms that it is off");
  } catch (const RemoteError& error) {
    return fmt::format("{} does not answer, and nor does its BMC ({})", host, error.what());
  }
}

class Restart {
 public:
  Restart(GuardRound& round, RestartPlacement& placement, GuardedVm& vm)
      : round_(round), placement_(placement), vm_(vm) {}

  void run() {
    if (!vm_.starting_on.empty() && settle()) return;
    if (!round_.recovery.settings().restart.contains(vm_.id) || !vm_.running) return;
    const bool lost = round_.census.silent.contains(vm_.host) && copies().active.empty();
    if (!lost && !vm_.kept.obstacle.empty())
      round_.report.problems.push_back(
          fmt::format("{} could not be restarted: it {}", vm_.id, vm_.kept.obstacle));
    if (!lost) return;
    if (const std::string reason = restart(); !reason.empty())
      round_.report.problems.push_back(
          fmt::format("{} of {} is not restarted: {}", vm_.id, vm_.host, reason));
  }

 private:
  const Census::Copies& copies() { return round_.census.vms[vm_.kept.identity]; }

  // Finds out what came of a start that was asked for. False if the VM still needs one.
  bool settle() {
    const bool started = copies().active.contains(vm_.starting_on);
    const bool needless = !copies().active.empty() || !round_.census.silent.contains(vm_.host);
    if (!started && !needless) return false;
    if (!started && round_.census.silent.contains(vm_.starting_on)) {
      round_.report.problems.push_back(
          fmt::format("{} may have been started on {}, which does not answer", vm_.id, vm_.starting_on));
    } else if (round_.may_act()) {
      started ? finish("") : give_up_host();
    }
    return true;
  }

  // Returns why not, if there is a reason.
  std::string restart() {
    if (!vm_.kept.obstacle.empty()) return "it " + vm_.kept.obstacle;
    if (round_.clock() > vm_.watched + kGuardMemory)
      return fmt::format("the guard has not watched it since {}", iso_time_text(vm_.watched));
    if (std::string doubt = confirm_down(); !doubt.empty()) return doubt;

    RestartPlacement::Choice choice = placement_.choose(vm_.id);
    const bool retrying = !vm_.starting_on.empty() && !round_.census.silent.contains(vm_.starting_on);
    if (retrying) choice.hosts = {vm_.starting_on};
    if (choice.hosts.empty()) return "no host can take it: " + choice.refusals;
    if (!round_.may_act()) return {};

    // If it may have run since, rolling back again would discard that work as well.
    const bool may_have_run =
        !vm_.starting_on.empty() && (!retrying || copies().stopped.contains(vm_.starting_on));
    const std::optional<KeptCheckpoint> from = may_have_run ? std::nullopt : checkpoint_to_restore();
    if (!vm_.starting_on.empty() && !retrying) give_up_host();
    std::string refusals;
    for (const std::string& host : choice.hosts) {
      if (!refusals.empty() && !confirm_down().empty()) break;
      const std::string refusal = start_on(host, from);
      if (refusal.empty()) return {};
      refusals += (refusals.empty() ? "" : "; ") + refusal;
    }
    return refusals;
  }

  // Any silent host might be running it, since it may have migrated there unseen. The others are
  // asked after the BMCs, so that it cannot have left a host that was about to go off.
  std::string confirm_down() {
    const std::set<std::string>& silent = round_.census.silent;
    for (const std::string& host : silent) {
      if (std::string doubt = doubt_about(round_.live.cluster.power.get(), host); !doubt.empty())
        return doubt;
    }
    Census latest = round_.recovery.census(silent);
    if (latest.silent != silent) return "another host has just gone silent";
    return latest.vms[vm_.kept.identity].active.empty() ? "" : "it has just been started by someone else";
  }

  std::optional<KeptCheckpoint> checkpoint_to_restore() const {
    std::optional<KeptCheckpoint> newest;
    if (!round_.recovery.settings().roll_back.contains(vm_.id)) return newest;
    for (const KeptCheckpoint& kept : round_.records.checkpoints(vm_.kept)) {
      if (kept.cost_ms) newest = kept;
    }
    return newest;
  }

  // Returns the host's refusal. Any other failure leaves the outcome open, for the next round.
  std::string start_on(const std::string& host, const std::optional<KeptCheckpoint>& from) {
    vm_.starting_on = host;
    vm_.watched = round_.clock();
    record([] {});
    placement_.place(vm_.id, host);
    try {
      round_.recovery.start(vm_.kept, host, from ? std::optional(from->checkpoint) : std::nullopt);
    } catch (const RemoteError& error) {
      if (!error.did_nothing()) throw;
      placement_.remove(vm_.id);
      give_up_host();
      return error.what();
    }
    finish(from ? " from its checkpoint of " + iso_time_text(from->asked) : " afresh");
    return {};
  }

  void finish(const std::string& manner) {
    round_.recovery.finish_start(vm_.kept, vm_.starting_on);
    const std::string failed = std::exchange(vm_.host, std::exchange(vm_.starting_on, ""));
    vm_.watched = round_.clock();
    record([&] {
      round_.records.add_left_copy(vm_.kept, failed);
      ActionLog(*round_.lease)
          .add(LoneAction{.type = LoneAction::Type::kRestart,
                          .vm = vm_.id,
                          .from = failed,
                          .host = vm_.host,
                          .reason = fmt::format("{} was off, so berth guard started it{}", failed, manner),
                          .done = vm_.watched,
                          .done_by = operator_name()});
    });
    round_.report.done.push_back(
        fmt::format("restarted {} on {}{}, as {} was off", vm_.id, vm_.host, manner, failed));
  }

  void give_up_host() {
    const std::string host = std::exchange(vm_.starting_on, "");
    record([&] { round_.records.add_left_copy(vm_.kept, host); });
  }

  void record(const std::function<void()>& along_with) {
    round_.live.records->transaction([&] {
      round_.lease->renew();
      round_.records.save(vm_);
      along_with();
    });
  }

  GuardRound& round_;
  RestartPlacement& placement_;
  GuardedVm& vm_;
};

}  // namespace

void restart_lost_vms(GuardRound& round) {
  std::vector<GuardedVm*> order;
  for (auto& [id, vm] : round.vms) order.push_back(&vm);
  // Those that already have a host come first, and then the hardest to place.
  std::ranges::stable_sort(order, std::greater(), [&round](const GuardedVm* vm) {
    const SnapshotVm* seen = round.find(vm->id);
    return std::pair(!vm->starting_on.empty(), seen == nullptr ? 0 : seen->spec.size.memory);
  });
  RestartPlacement placement(round.snapshot);
  for (GuardedVm* vm : order)
    round.attempt("the restart of " + vm->id + " is unsettled",
                  [&] { Restart(round, placement, *vm).run(); });
}

}  // namespace berth
