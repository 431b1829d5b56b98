#include "app/serve/plans/power_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "app/serve/learning/duties.h"
#include "fleet/fleet.h"
#include "store/action_log.h"

namespace berth::serve {
namespace {

// Longer than it takes to notice, boot a host and move VMs onto it.
constexpr Millis kWakeAhead = 45 * kMinute;
// A host is switched off only if it can stay off for this long, and none was woken within it.
constexpr Millis kLeastSleep = 3 * kHour;
constexpr double kUnforeseenGrowth = 1.5;
// Keeps the loads at which hosts sleep and wake apart.
constexpr double kSleepMargin = 1.15;

bool woke_lately(Database& records, const Inquiry& inquiry) {
  constexpr std::int64_t kMostRuns = 1000;
  const HistoryQuery lately{.since = inquiry.settings.now - kLeastSleep, .most = kMostRuns};
  return std::ranges::any_of(past_runs(records, inquiry.snapshot.cluster, lately), [](const RunRecord& run) {
    return std::ranges::any_of(run.actions, [](const ActionRecord& record) {
      return record.action.type == ActionType::kPowerOn && record.attempts > 0;
    });
  });
}

// By totals. Without this the planner would search long, and in vain, to cool hosts that are not really hot.
bool might_spare_a_host(const Inquiry& inquiry, double growth) {
  constexpr double kUsableShare = 0.9;  // VMs never fill every host to its limit.
  const Fleet fleet(inquiry.snapshot);
  MilliCpus used = 0;
  MilliCpus cpus = 0;
  std::optional<MilliCpus> smallest;
  for (const HostId host : fleet.hosts()) {
    if (fleet.state(host) != HostState::kOn) continue;
    const MilliCpus size = fleet.spec(host).size.cpus;
    used += fleet.use().least_cpu(host);
    cpus += size;
    smallest = std::min(smallest.value_or(size), size);
  }
  return growth * static_cast<double>(used) <=
         kUsableShare * inquiry.settings.hot_cpu * static_cast<double>(cpus - smallest.value_or(0));
}

// The planner knows only the present load, so room for growth is made by calling hosts hot sooner.
DraftPlan draft_for_growth(Inquiry inquiry, Goal goal, double growth, const std::string& ground) {
  inquiry.settings.goal = goal;
  inquiry.settings.hot_cpu /= growth;
  const double hot_cpu = inquiry.settings.hot_cpu;
  DraftPlan draft(std::move(inquiry));
  draft.answer.plan.notes.push_back(fmt::format(
      "Hosts are kept under {:.0f}% of their cpus, to leave room for the load to rise by {:.0f}% ({})",
      hot_cpu * 100, (growth - 1) * 100, ground));
  return draft;
}

}  // namespace

std::optional<DraftPlan> draft_power_plan(Inquiry inquiry, Database& records) {
  const auto growth_within = [&](Millis horizon) {
    return expected_peak_growth(records, inquiry.snapshot.cluster, inquiry.settings.now, horizon);
  };
  const bool has_sleepers =
      std::ranges::count(inquiry.snapshot.hosts, HostState::kOff, &SnapshotHost::state) > 0;
  if (const double soon = growth_within(kWakeAhead).value_or(1); soon > 1 && has_sleepers) {
    DraftPlan waking = draft_for_growth(inquiry, Goal::kRelieve, soon,
                                        "the forecast's top in the next " + duration_text(kWakeAhead));
    if (waking.count(ActionType::kPowerOn) > 0) return waking;
  }
  if (woke_lately(records, inquiry)) return std::nullopt;

  const std::optional<double> later = growth_within(kLeastSleep);
  const double growth = later ? std::max(*later, 1.0) * kSleepMargin : kUnforeseenGrowth;
  if (!might_spare_a_host(inquiry, growth)) return std::nullopt;
  rule_out_waking(inquiry);
  DraftPlan sleeping = draft_for_growth(
      std::move(inquiry), Goal::kPack, growth,
      later ? "the forecast's top in the next " + duration_text(kLeastSleep) + ", and a margin"
            : "there is no proven forecast yet");
  if (sleeping.count(ActionType::kPowerOff) == 0) return std::nullopt;
  return sleeping;
}

}  // namespace berth::serve
