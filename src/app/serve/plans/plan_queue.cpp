#include "app/serve/plans/plan_queue.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "app/serve/plans/plan_duties.h"
#include "store/upgrade_journal.h"

namespace berth::serve {

using State = PlanProposal::State;

PlanQueue::PlanQueue(Database& records, const std::string& cluster)
    : records_(records), open_(Proposals(records).list({.cluster = cluster, .open_only = true})) {
  for (const State state : {State::kRunning, State::kApproved}) {
    for (const PlanProposal& proposal : std::views::reverse(open_)) {
      if (is_moving(proposal) && proposal.state == state) plans_.push_back(proposal);
    }
  }
}

std::optional<PlanProposal> PlanQueue::first_of_a_person() const {
  const auto found =
      std::ranges::find_if(plans_, [](const PlanProposal& each) { return each.decided_by != kAutomatic; });
  return found == plans_.end() ? std::nullopt : std::optional(*found);
}

void PlanQueue::explain_order(Millis now) const {
  for (const PlanProposal& later : std::views::drop(plans_, 1))
    note_wait(records_, later, fmt::format("plan {} goes first", plans_.front().id), now);
}

std::string upgrades_under_way(Database& records, const std::string& cluster) {
  const std::map<std::string, Millis> busy = read_progress(records, cluster).busy_until;
  if (busy.empty()) return "";
  const std::string& host = busy.begin()->first;
  if (busy.size() == 1) return host + " is being upgraded";
  return fmt::format("{} and {} are being upgraded", host, count_text(busy.size() - 1, "other host"));
}

void note_wait(Database& records, PlanProposal proposal, const std::string& why, Millis now) {
  const std::string outcome = "it waits: " + why;
  if (outcome != proposal.outcome) Proposals(records).move_to(proposal, proposal.state, outcome, now);
}

void explain_waits(Database& records, const std::string& cluster, Millis now) {
  const PlanQueue queue(records, cluster);
  queue.explain_order(now);
  if (queue.plans().empty() || queue.plans().front().state != State::kApproved) return;
  if (const std::string why = upgrades_under_way(records, cluster); !why.empty())
    note_wait(records, queue.plans().front(), why, now);
}

}  // namespace berth::serve
