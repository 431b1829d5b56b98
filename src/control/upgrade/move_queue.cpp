#include "control/upgrade/move_queue.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/phrases.h"
#include "control/name_action.h"
#include "control/needless_move.h"
#include "decide/explain/questions.h"

namespace berth {

MoveQueue::MoveQueue(Cluster cluster, CampaignJournal& journal, ApplySettings settings, PlanSettings planning,
                     RunOptions options)
    : cluster_(std::move(cluster)),
      journal_(journal),
      settings_(std::move(settings)),
      planning_(std::move(planning)),
      options_(std::move(options)) {
  if (std::optional<RunRecord> earlier = journal_.unfinished_plan()) {
    run_ = std::make_unique<PlanRun>(cluster_, journal_.actions(), settings_, std::move(*earlier), options_);
    run_->drop_waiting("a later plan took its place");
  }
}

void MoveQueue::submit(const std::string& host, std::vector<NamedAction> actions) {
  troubles_.erase(host);
  waiting_.emplace_back(host, std::move(actions));
}

void MoveQueue::withdraw(const std::string& host) {
  std::erase_if(waiting_, [&host](const auto& entry) { return entry.first == host; });
  if (run_ && std::ranges::count(owners_, host) > 0)
    run_->drop_waiting("the visit to " + host + " was given up");
}

bool MoveQueue::serves(const std::string& host) const {
  if (run_ && (owners_.empty() || std::ranges::count(owners_, host) > 0)) return true;
  return std::ranges::any_of(waiting_, [&host](const auto& entry) { return entry.first == host; });
}

bool MoveQueue::moves(const std::string& vm) const {
  return run_ && std::ranges::any_of(run_->record().actions, [&vm](const ActionRecord& record) {
           return record.action.vm == vm && under_way(record.state);
         });
}

std::string MoveQueue::trouble(const std::string& host) const {
  const auto found = troubles_.find(host);
  return found == troubles_.end() ? "" : found->second;
}

void MoveQueue::tick() {
  if (!run_ && !waiting_.empty()) begin();
  if (!run_) return;
  if (!run_->ended()) run_->tick();
  if (run_->ended()) finish();
}

void MoveQueue::begin() {
  std::vector<std::string> warnings;
  FreshView view(cluster_.inventory->snapshot(Inventory::Look::kQuick, warnings));
  std::vector<NamedAction> accepted;
  std::vector<std::string> hosts;
  for (auto& [host, actions] : std::exchange(waiting_, {})) {
    std::vector<NamedAction> joined = accepted;
    for (NamedAction& action : actions) {
      for (std::size_t& earlier : action.after) earlier += accepted.size();
      const bool woken = action.type == ActionType::kPowerOn &&
                         std::ranges::count(accepted, action.deed(), &NamedAction::deed) > 0;
      // Its own drain is then planned again, with that host up.
      if (woken) break;
      joined.push_back(std::move(action));
    }
    if (const auto fault = view.check_plan(joined, planning_.migration)) {
      troubles_[host] = *fault;
      continue;
    }
    accepted = std::move(joined);
    owners_.resize(accepted.size(), host);
    hosts.push_back(host);
  }
  if (accepted.empty()) return;

  const Millis now = options_.clock();
  RunRecord record{.digest = fmt::format("upgrade {}", now),
                   .summary = fmt::format("For the upgrade of {}.", list_text(hosts)),
                   .applied = now,
                   .copying = planning_.migration,
                   .spare_hosts = planning_.spare_hosts};
  for (NamedAction& action : accepted)
    record.actions.push_back({.action = std::move(action), .changed = now});
  journal_.add_plan(record);
  options_.measured_hosts = view.measured_hosts();
  run_ = std::make_unique<PlanRun>(cluster_, journal_.actions(), settings_, std::move(record), options_);
  run_->know_of(warnings);
}

void MoveQueue::finish() {
  const std::optional<Halt> halt = run_->halted();
  if (halt) run_->drop_waiting(halt->reason);
  if (halt && halt->cause == Halt::Cause::kRemote) platform_failure_ = halt->reason;
  const std::vector<ActionRecord>& records = run_->record().actions;
  for (std::size_t index = 0; index < records.size(); ++index) {
    const ActionRecord& record = records[index];
    if (under_way(record.state)) {
      throw RemoteError(RemoteError::Kind::kUnreachable, record.action.deed(),
                        fmt::format("its outcome is unknown ({}). Try again, or once you have checked it "
                                    "yourself, run berth apply --abandon",
                                    halt.value_or(Halt()).reason));
    }
    if (!is_fulfilled(record) && index < owners_.size()) {
      troubles_.try_emplace(owners_[index], fmt::format("\"{}\" {}: {}", record.action.deed(),
                                                        name_of(record.state), record.detail));
    }
  }
  run_.reset();
  owners_.clear();
}

std::vector<NamedAction> MoveQueue::evacuation(const Snapshot& snapshot, HostId host) const {
  PlanSettings settings = planning_;
  settings.goal = Goal::kRelieve;
  settings.drain = {host};
  settings.max_moves = kNoCap;
  settings.now = options_.clock();
  settings.refused = journal_.refused(snapshot);
  const std::vector<Action> actions = plan_cluster(snapshot, settings).plan.actions;

  // The planner also relieves and repairs, which is no business of an upgrade.
  std::set<std::size_t> needed;
  for (std::size_t index = actions.size(); index-- > 0;) {
    if (actions[index].from != host && !needed.contains(index)) continue;
    needed.insert(index);
    needed.insert(actions[index].after.begin(), actions[index].after.end());
  }
  std::vector<NamedAction> named;
  // The positions have changed, and `begin` works the order out again.
  for (const std::size_t index : needed)
    named.emplace_back(name_action(actions[index], snapshot)).after.clear();
  return named;
}

}  // namespace berth
