#include "app/apply_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/blocked.h"
#include "base/error.h"
#include "base/phrases.h"
#include "base/random.h"

namespace berth {
namespace {

constexpr Millis kClockSkew = kHour;

std::string digest_of(const NamedPlan& plan) {
  std::string text = fmt::format("{} {}", plan.created, static_cast<int>(plan.copying.mode));
  for (const NamedAction& action : plan.actions) text += '\n' + action.deed();
  return fmt::format("{:016x}", Random(0, text)());
}

bool is_in_doubt(const ActionRecord& record) { return under_way(record.state); }

}  // namespace

Applier::Applier(LiveCluster& live, RunOptions options, Pause pause)
    : live_(live),
      options_(std::move(options)),
      pause_(std::move(pause)),
      lease_(*live.records, live.name),
      log_(lease_) {}

void Applier::refuse_other_cluster(const NamedPlan& plan) const {
  if (plan.cluster == live_.name) return;
  throw InputError(fmt::format(
      "the plan is for {}, but the configured cluster is \"{}\"",
      plan.cluster.empty() ? "a cluster with no name" : "the cluster \"" + plan.cluster + '"', live_.name));
}

void Applier::refuse_wrong_age(Millis created) const {
  const Millis age = (options_.clock() - created) / kSecond * kSecond;
  if (age < -kClockSkew)
    throw Blocked(
        fmt::format("the plan is dated {} ahead; check the clocks, and plan again", duration_text(-age)));
  if (!is_too_old(created)) return;
  throw Blocked(fmt::format("the plan is stale: it is {} old, and the limit is {}. Plan again",
                            duration_text(age), duration_text(live_.apply.max_plan_age_ms)));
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
  const ApplyOutcome outcome = drive(run);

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
  std::vector<NamedAction> kept;
  std::vector<std::vector<std::size_t>> stand_ins;  // For each action, what waiting for it comes to.
  for (NamedAction& action : actions) {
    std::vector<std::size_t> after;
    for (const std::size_t earlier : action.after)
      after.insert(after.end(), stand_ins[earlier].begin(), stand_ins[earlier].end());
    std::ranges::sort(after);
    after.erase(std::ranges::unique(after).begin(), after.end());
    const bool managed = live_.cluster.power && live_.cluster.power->manages(action.host);
    if (action.type == ActionType::kPowerOn && !managed)
      throw Blocked(fmt::format(
          "the plan wakes {}, whose power Berth may not switch; see [power] in berth.toml", action.host));
    if (action.type == ActionType::kPowerOff && !managed) {
      hosts.push_back(action.host);
      stand_ins.push_back(std::move(after));
    } else {
      stand_ins.push_back({kept.size()});
      action.after = std::move(after);
      kept.push_back(std::move(action));
    }
  }
  actions = std::move(kept);
  if (hosts.empty()) return {};
  return {"Berth may not switch the power of " + list_text(hosts) + ", which will be left on"};
}

ReadyPlan Applier::prepare(NamedPlan plan) {
  refuse_other_cluster(plan);
  const Millis now = options_.clock();
  ReadyPlan ready{.run = {.digest = digest_of(plan),
                          .summary = plan.summary,
                          .applied = now,
                          .applied_by = operator_name(),
                          .copying = plan.copying,
                          .spare_hosts = plan.spare_hosts}};
  std::optional<RunRecord> begun = log_.unfinished();
  refuse_wrong_age(plan.created);
  ready.created = plan.created;
  FreshView view(live_.cluster.inventory->snapshot(Inventory::Look::kQuick, ready.warnings));
  if (begun && begun->digest == ready.run.digest) {
    ready.run = std::move(*begun);
  } else {
    if (const auto fault = view.check_plan(plan.actions, plan.copying)) {
      const std::vector<RunRecord> last = past_runs(*live_.records, live_.name, {.most = 1});
      const bool applied = !last.empty() && last.front().digest == ready.run.digest;
      throw Blocked(fmt::format(
          "the plan is stale{}, and nothing was done: {}. Plan again",
          applied ? fmt::format(" since it was applied as plan {}", last.front().number) : "", *fault));
    }
    // People approve, and later look for, a VM by its name.
    for (NamedAction& action : plan.actions) {
      if (const std::string name = view.display_name(action.vm); !name.empty())
        action.reason = name + ": " + action.reason;
    }
    ready.notes = drop_unmanaged_shutdowns(plan.actions);
    for (NamedAction& action : plan.actions)
      ready.run.actions.push_back({.action = std::move(action), .changed = now});
  }
  for (const ActionRecord& record : ready.run.actions) {
    if (!is_final(record.state) && view.needs_approval(record.action))
      ready.advised_vms.insert(record.action.vm);
  }
  return ready;
}

ApplyOutcome Applier::carry_out(ReadyPlan plan, std::set<std::string> approved_vms) {
  if (plan.run.actions.empty()) return {std::move(plan.run)};
  // The question may have gone unanswered for long.
  refuse_wrong_age(plan.created);
  if (plan.run.number == 0) {
    if (std::optional<RunRecord> earlier = log_.unfinished())
      PlanRun(live_.cluster, log_, live_.apply, std::move(*earlier), options_)
          .drop_waiting("a later plan took its place");
    log_.add(plan.run);
  }
  RunOptions options = options_;
  options.approved_vms = std::move(approved_vms);
  PlanRun run(live_.cluster, log_, live_.apply, std::move(plan.run), std::move(options));
  run.know_of(plan.warnings);
  return drive(run);
}

ApplyOutcome Applier::drive(PlanRun& run) {
  for (Millis wait = 0; !run.ended(); wait = run.tick()) pause_(run, wait);
  return {run.record(), run.halted()};
}

}  // namespace berth
