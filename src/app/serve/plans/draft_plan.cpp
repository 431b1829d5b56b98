#include "app/serve/plans/draft_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "app/advised_plan.h"
#include "app/apply_plan.h"
#include "app/serve/placement_desk.h"
#include "app/snapshot_lookup.h"
#include "base/random.h"

namespace berth::serve {
namespace {

// Those that the plan would switch off, but no longer empties.
std::set<std::string> hosts_with_newcomers(const NamedPlan& plan, const Snapshot& now) {
  std::set<std::string> sleepers;
  std::set<std::string> moved;
  for (const NamedAction& action : plan.actions) {
    if (action.type == ActionType::kPowerOff) sleepers.insert(action.host);
    moved.insert(action.vm);
  }
  std::set<std::string> hosts;
  for (const SnapshotVm& vm : now.vms) {
    const std::string& host = now.hosts[vm.host].spec.name;
    if (vm.spec.active() && sleepers.contains(host) && !moved.contains(vm.spec.name)) hosts.insert(host);
  }
  return hosts;
}

}  // namespace

Inquiry inquiry_about(const ClusterView& view, const PlacementDesk& desk, const LoopSettings& settings) {
  Inquiry inquiry{.snapshot = view.snapshot, .settings = view.settings};
  desk.add_reservations(inquiry.snapshot);
  if (settings.of(Capability::kPower) == Autonomy::kOff) rule_out_waking(inquiry);
  return inquiry;
}

void rule_out_waking(Inquiry& inquiry) {
  for (SnapshotHost& host : inquiry.snapshot.hosts) {
    if (host.state == HostState::kOff) host.state = HostState::kFailed;
  }
}

DraftPlan::DraftPlan(Inquiry asked)
    : inquiry(std::move(asked)),
      answer(advised_plan(inquiry.snapshot, inquiry.settings, {.is_live = true})) {}

std::size_t DraftPlan::count(ActionType type) const {
  return std::ranges::count(answer.plan.actions, type, &Action::type);
}

std::string DraftPlan::digest() const {
  std::set<std::string> deeds;
  for (const Action& action : answer.plan.actions) {
    // Whoever turns down moving a VM does not want to be asked again with another target.
    deeds.insert(fmt::format("{} {}\n", action_name(action.type),
                             action.vm ? inquiry.snapshot.vms[action.vm].spec.name
                                       : inquiry.snapshot.hosts[action.host].spec.name));
  }
  std::string text;
  for (const std::string& deed : deeds) text += deed;
  return fmt::format("{:016x}", Random(0, text)());
}

PlanProposal DraftPlan::proposal(PlanProposal::Kind kind, const std::string& by, Millis now) const {
  const std::vector<HostId>& drained = inquiry.settings.drain;
  return {.cluster = inquiry.snapshot.cluster,
          .kind = kind,
          .subject = drained.empty() ? "" : inquiry.snapshot.hosts[drained.front()].spec.name,
          .summary = answer.summary,
          .digest = digest(),
          .created = now,
          .created_by = by};
}

DraftPlan draft_drain(Inquiry inquiry, const std::string& host) {
  inquiry.settings.goal = Goal::kRelieve;
  inquiry.settings.drain = {find_host(inquiry.snapshot, host)};
  return DraftPlan(std::move(inquiry));
}

void propose_drain_again(const Proposals& proposals, const PlanProposal& earlier, Inquiry inquiry) {
  const auto is_drained = [&](const SnapshotHost& host) { return host.spec.name == earlier.subject; };
  if (earlier.kind != PlanProposal::Kind::kDrain || std::ranges::none_of(inquiry.snapshot.hosts, is_drained))
    return;
  const DraftPlan draft = draft_drain(std::move(inquiry), earlier.subject);
  if (draft.is_empty()) return;
  PlanProposal again = draft.proposal(earlier.kind, earlier.created_by, draft.inquiry.settings.now);
  again.outcome = fmt::format("it replaces plan {}, which did not empty the host", earlier.id);
  proposals.add(again, draft.document());
}

NamedPlan stored_plan(const Proposals& proposals, std::int64_t id) {
  return read_plan(parse_json(proposals.document(id), fmt::format("plan {}", id), "a plan"));
}

NamedPlan stored_plan(const Proposals& proposals, std::int64_t id, const Snapshot& now) {
  NamedPlan plan = stored_plan(proposals, id);
  std::set<std::string> gone;
  for (const NamedAction& action : plan.actions) {
    if (action.type == ActionType::kMigrate) gone.insert(action.vm);
  }
  for (const SnapshotVm& vm : now.vms) gone.erase(vm.spec.name);
  drop_actions(plan.actions, [&gone](const NamedAction& action) { return gone.contains(action.vm); });
  const std::set<std::string> needed = hosts_with_newcomers(plan, now);
  drop_actions(plan.actions, [&needed](const NamedAction& action) {
    return needed.contains(action.type == ActionType::kPowerOff ? action.host : action.from);
  });
  return plan;
}

}  // namespace berth::serve
