#include "app/apply_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "app/lease_wait.h"
#include "base/error.h"
#include "base/phrases.h"
#include "base/random.h"
#include "control/needless_move.h"
#include "io/clock.h"
#include "store/recollection.h"

namespace berth {
namespace {

constexpr Millis kClockSkew = kHour;
// Enough for a round of the guard.
constexpr Millis kLeasePatience = 30 * kSecond;
constexpr Millis kLeaseRetry = kSecond / 4;

std::string digest_of(const NamedPlan& plan) {
  std::string text = fmt::format("{} {}", plan.created, static_cast<int>(plan.copying.mode));
  for (const NamedAction& action : plan.actions) text += '\n' + action.deed();
  return fmt::format("{:016x}", Random(0, text)());
}

bool is_in_doubt(const ActionRecord& record) { return under_way(record.state); }

bool is_as_far(const RunRecord& one, const RunRecord& other) {
  const auto progress = [](const ActionRecord& record) { return std::pair(record.state, record.attempts); };
  return std::ranges::equal(one.actions, other.actions, {}, progress, progress);
}

// `verdict` is how the command line begins to say so.
[[noreturn]] void refuse_as_stale(const std::string& verdict, const std::string& reason) {
  throw StalePlan(fmt::format("{}: {}. Plan again", verdict, reason), reason);
}

std::string replacement_text(const RunRecord& earlier) {
  return fmt::format("this plan replaces plan {}, and gives up its {}", earlier.number,
                     count_text(earlier.count(ActionState::kWaiting), "waiting action"));
}

void name_vms_in_reasons(const FreshView& view, std::vector<NamedAction>& actions) {
  for (NamedAction& action : actions) {
    if (const std::string name = view.display_name(action.vm); !name.empty())
      action.reason = name + ": " + action.reason;
  }
}

}  // namespace

void drop_actions(std::vector<NamedAction>& actions,
                  const std::function<bool(const NamedAction&)>& is_dropped) {
  std::vector<NamedAction> kept;
  std::vector<std::vector<std::size_t>> stand_ins;  // For each action, what waiting for it comes to.
  for (NamedAction& action : actions) {
    std::vector<std::size_t> after;
    for (const std::size_t earlier : action.after)
      after.insert(after.end(), stand_ins[earlier].begin(), stand_ins[earlier].end());
    std::ranges::sort(after);
    after.erase(std::ranges::unique(after).begin(), after.end());
    if (is_dropped(action)) {
      stand_ins.push_back(std::move(after));
    } else {
      stand_ins.push_back({kept.size()});
      action.after = std::move(after);
      kept.push_back(std::move(action));
    }
  }
  actions = std::move(kept);
}

Applier::Applier(LiveCluster& live, RunOptions options, Pause pause)
    : live_(live),
      options_(std::move(options)),
      pause_(std::move(pause)),
      own_lease_(std::in_place, *live.records, live.name),
      log_(*own_lease_) {}

Applier::Applier(LiveCluster& live, Lease& lease, RunOptions options, Pause pause)
    : live_(live), options_(std::move(options)), pause_(std::move(pause)), log_(lease) {}

void Applier::stand_aside(const std::function<void()>& wait) {
  if (own_lease_) own_lease_->release();
  wait();
  if (!own_lease_) return;
  const auto on_busy = [this](const Blocked&) {
    warn("another process is acting on the cluster, so it waits for up to " + duration_text(kLeasePatience));
  };
  Millis waited = 0;
  const auto wait_a_little = [&waited] {
    sleep_for(kLeaseRetry);
    waited += kLeaseRetry;
    return waited < kLeasePatience;
  };
  if (!take_when_free(*own_lease_, on_busy, wait_a_little)) own_lease_->take();
}

void Applier::warn(const std::string& text) const {
  if (options_.on_warning) options_.on_warning(text);
}

void Applier::refuse_other_cluster(const NamedPlan& plan) const {
  if (plan.cluster == live_.name) return;
  throw InputError(fmt::format(
      "the plan is for {}, but the configured cluster is \"{}\"",
      plan.cluster.empty() ? "a cluster with no name" : "the cluster \"" + plan.cluster + '"', live_.name));
}

void Applier::refuse_wrong_age(Millis created) const {
  const Millis age = round_down(options_.clock() - created, kSecond);
  if (age < -kClockSkew) {
    const std::string lead = duration_text(-age);
    throw StalePlan(fmt::format("the plan is dated {} ahead; check the clocks, and plan again", lead),
                    fmt::format("it is dated {} ahead of the clock", lead));
  }
  if (!is_too_old(created)) return;
  refuse_as_stale("the plan is stale", fmt::format("it is {} old, and the limit is {}", duration_text(age),
                                                   duration_text(live_.apply.max_plan_age_ms)));
}

std::int64_t Applier::forget_refusals() {
  return live_.records->run("UPDATE actions SET refused = 0 WHERE cluster = ? AND refused = 1", {live_.name});
}

std::optional<RunRecord> Applier::settle(const NamedPlan* next) {
  if (next != nullptr) refuse_other_cluster(*next);
  std::optional<RunRecord> earlier = log_.unfinished();
  if (!earlier || (next != nullptr && earlier->digest == digest_of(*next) && !is_too_old(next->created)))
    return std::nullopt;
  if (std::ranges::none_of(earlier->actions, is_in_doubt)) return std::nullopt;

  PlanRun run(live_.cluster, log_, live_.apply, std::move(*earlier), options_);
  run.halt({Halt::Cause::kAsked, "it is only being settled"});
  const ApplyOutcome outcome = drive(run, options_.clock());

  const auto doubtful = std::ranges::find_if(run.record().actions, is_in_doubt);
  if (doubtful == run.record().actions.end()) return run.record();
  throw RemoteError(
      RemoteError::Kind::kUnreachable,
      fmt::format("plan {}: {}", outcome.run.number, doubtful->action.deed()),
      fmt::format("its outcome is unknown ({}), so nothing new is begun. Try again, or once you have "
                  "checked it yourself, run berth apply --abandon",
                  outcome.halt.value_or(Halt()).reason));
}

std::optional<RunRecord> Applier::abandon() {
  std::optional<RunRecord> run = log_.unfinished();
  for (std::size_t index = 0; run && index < run->actions.size(); ++index) {
    ActionRecord& record = run->actions[index];
    if (is_final(record.state)) continue;
    record.detail = is_in_doubt(record) ? "abandoned by " + operator_name() + ", with its outcome unknown"
                                        : "its plan was abandoned";
    record.state = is_in_doubt(record) ? ActionState::kFailed : ActionState::kSkipped;
    record.changed = options_.clock();
    log_.save(*run, index);
  }
  return run;
}

// Emptying a host is still of use to an operator who switches it off by hand.
std::vector<std::string> Applier::drop_unmanaged_shutdowns(std::vector<NamedAction>& actions) const {
  std::vector<std::string> hosts;
  drop_actions(actions, [&](const NamedAction& action) {
    if (live_.cluster.power && live_.cluster.power->manages(action.host)) return false;
    if (action.type == ActionType::kPowerOn)
      throw Blocked(fmt::format(
          "the plan wakes {}, whose power Berth may not switch; see [power] in berth.toml", action.host));
    if (action.type == ActionType::kPowerOff) hosts.push_back(action.host);
    return action.type == ActionType::kPowerOff;
  });
  if (hosts.empty()) return {};
  return {"Berth may not switch the power of " + list_text(hosts) + ", which will be left on"};
}

std::optional<std::string> Applier::refusal_fault(const Snapshot& snapshot,
                                                  std::span<const NamedAction> actions) const {
  for (const auto& [vm_id, host_id] : refused_moves(*live_.records, snapshot)) {
    const std::string& vm = snapshot.vms[vm_id].spec.name;
    const std::string& host = snapshot.hosts[host_id].spec.name;
    if (std::ranges::any_of(actions,
                            [&](const NamedAction& each) { return each.vm == vm && each.host == host; }))
      return fmt::format("{} lately refused {}, which holds for a day or until --forget-refusals", host, vm);
  }
  return std::nullopt;
}

void Applier::refuse_unknown_load(const FreshView& view, const ReadyPlan& ready) const {
  LoadCheck load(live_.cluster, ready.measured_hosts, ready.run.actions);
  load.consult_history(view, ready.run.actions, options_.clock());
  for (const ActionRecord& record : ready.run.actions) {
    if (record.state != ActionState::kWaiting) continue;
    if (const auto fault = load.fault(view, record.action))
      refuse_as_stale("the plan is stale, and nothing was done", *fault);
  }
}

// Each waiting action also gains the `after` that it now needs.
void Applier::refuse_stale_rest(FreshView& view, ReadyPlan& ready) const {
  std::vector<ActionRecord>& records = ready.run.actions;
  std::vector<NamedAction> rest;
  std::vector<std::size_t> origins;
  std::map<std::size_t, std::size_t> places;
  for (std::size_t index = 0; index < records.size(); ++index) {
    const NamedAction& action = records[index].action;
    if (records[index].state != ActionState::kWaiting || view.is_done(action) ||
        has_lost_its_vm(action, view))
      continue;
    places[index] = rest.size();
    origins.push_back(index);
    rest.emplace_back(action).after.clear();
    for (const std::size_t earlier : action.after) {
      if (places.contains(earlier)) rest.back().after.push_back(places[earlier]);
    }
  }
  std::optional<std::string> fault = view.check_plan(rest, ready.run.copying);
  if (fault && rest.size() < records.size()) fault = "counting only those that are left, " + *fault;
  if (!fault) fault = refusal_fault(ready.snapshot, rest);
  if (fault)
    refuse_as_stale(fmt::format("plan {} is stale, and nothing more was done", ready.run.number), *fault);
  for (const auto& [index, place] : places) {
    std::vector<std::size_t>& after = records[index].action.after;
    for (const std::size_t earlier : rest[place].after) {
      if (std::ranges::count(after, origins[earlier]) == 0) after.push_back(origins[earlier]);
    }
  }
  refuse_unknown_load(view, ready);
}

QuickLook Applier::look() const {
  QuickLook seen;
  seen.snapshot = live_.cluster.inventory->snapshot(Inventory::Look::kQuick, seen.warnings);
  return seen;
}

ReadyPlan Applier::prepare(NamedPlan plan, std::string digest) {
  // Neither needs the platform to answer.
  refuse_other_cluster(plan);
  refuse_wrong_age(plan.created);
  return prepare(std::move(plan), look(), std::move(digest));
}

ReadyPlan Applier::prepare(NamedPlan plan, QuickLook seen, std::string digest) {
  refuse_other_cluster(plan);
  refuse_wrong_age(plan.created);
  const Millis now = options_.clock();
  ReadyPlan ready{.run = {.digest = digest.empty() ? digest_of(plan) : std::move(digest),
                          .summary = plan.summary,
                          .applied = now,
                          .applied_by = operator_name(),
                          .copying = plan.copying,
                          .spare_hosts = plan.spare_hosts},
                  .created = plan.created,
                  .warnings = std::move(seen.warnings)};
  std::optional<RunRecord> begun = log_.unfinished();
  FreshView view(std::move(seen.snapshot));
  ready.snapshot = view.snapshot();
  ready.measured_hosts = view.measured_hosts();
  ready.measured_hosts.merge(plan.measured_hosts);
  if (begun && begun->digest == ready.run.digest) {
    ready.run = std::move(*begun);
    // What is under way has to be followed in any case, and no snapshot says how it will end.
    if (std::ranges::none_of(ready.run.actions, is_in_doubt)) refuse_stale_rest(view, ready);
  } else {
    std::optional<std::string> fault = view.check_plan(plan.actions, plan.copying);
    if (!fault) fault = refusal_fault(ready.snapshot, plan.actions);
    if (fault) {
      const std::vector<RunRecord> last = past_runs(*live_.records, live_.name, {.most = 1});
      const bool applied = !last.empty() && last.front().digest == ready.run.digest;
      const std::string since =
          applied ? fmt::format(" since it was applied as plan {}", last.front().number) : "";
      refuse_as_stale(fmt::format("the plan is stale{}, and nothing was done", since), *fault);
    }
    // People approve, and later look for, a VM by its name.
    name_vms_in_reasons(view, plan.actions);
    ready.notes = drop_unmanaged_shutdowns(plan.actions);
    if (begun && !plan.actions.empty()) ready.notes.push_back(replacement_text(*begun));
    for (NamedAction& action : plan.actions)
      ready.run.actions.push_back({.action = std::move(action), .changed = now});
    refuse_unknown_load(view, ready);
  }
  ActionDriver(live_.cluster, log_, ready.run.copying, {}).require_rights(ready.run.actions);
  for (const ActionRecord& record : ready.run.actions) {
    if (!is_final(record.state) && view.needs_approval(record.action))
      ready.advised_vms.insert(record.action.vm);
  }
  return ready;
}

void Applier::drop_waiting(const std::string& why) {
  if (std::optional<RunRecord> run = log_.unfinished())
    PlanRun(live_.cluster, log_, live_.apply, std::move(*run), options_).drop_waiting(why);
}

void Applier::begin(ReadyPlan& plan) {
  if (const auto earlier = log_.unfinished()) warn(replacement_text(*earlier));
  drop_waiting("a later plan took its place");
  log_.add(plan.run);
}

ApplyOutcome Applier::carry_out(ReadyPlan plan, std::set<std::string> approved_vms) {
  if (plan.run.actions.empty()) return {std::move(plan.run)};
  // The question may have gone unanswered for long.
  refuse_wrong_age(plan.created);
  if (plan.run.number == 0) begin(plan);
  RunOptions options = options_;
  options.approved_vms = std::move(approved_vms);
  options.measured_hosts = std::move(plan.measured_hosts);
  PlanRun run(live_.cluster, log_, live_.apply, std::move(plan.run), std::move(options));
  run.know_of(plan.warnings);
  return drive(run, plan.created);
}

ApplyOutcome Applier::drive(PlanRun& run, Millis created) {
  for (Millis wait = 0; !run.ended(); wait = run.tick()) {
    pause_(run, wait);
    if (!own_lease_ || !run.sits_out_blackout()) continue;
    sit_out_blackout(run, *own_lease_);
    RunRecord journalled = log_.run(run.record().number);
    if (!is_as_far(journalled, run.record()))
      return {std::move(journalled),
              Halt{Halt::Cause::kAsked, "another process took the plan over, or gave it up"}};
    if (run.halted()) break;
    if (is_too_old(created)) {
      run.drop_waiting("the plan grew older than " + duration_text(live_.apply.max_plan_age_ms) +
                       " during the blackout");
      return {run.record(), run.halted(), true};
    }
  }
  return {run.record(), run.halted()};
}

// It returns with the lease, unless the run was halted.
void Applier::sit_out_blackout(PlanRun& run, Lease& lease) {
  lease.release();
  const auto wait = [&] {
    pause_(run, kSecond);
    while (run.sits_out_blackout()) pause_(run, kSecond);
    return !run.halted();
  };
  const auto on_busy = [this](const Blocked&) {
    warn("the blackout is over, but another process is acting on the cluster, so it waits");
  };
  if (wait()) take_when_free(lease, on_busy, wait);
}

}  // namespace berth
