#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "formats/trace/trace_campaign.h"
#include "formats/trace/trace_reader.h"
#include "formats/trace/trace_writer.h"
#include "simulate/generate/scenarios.h"
#include "simulate/replayed.h"
#include "support/input_errors.h"
#include "support/same_trace.h"
#include "support/temp_dir.h"

namespace berth {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;

constexpr HostId kH0(0);
constexpr HostId kH1(1);
constexpr HostId kH2(2);

struct Visited {
  RunResult result;
  UpgradeResult upgrades;
  Log log;     // As `replayed` gives it.
  Log visits;  // "seconds event host".
};

// Fails the test if a closed host gets a VM or is switched off, or is upgraded with a VM on it.
Visited visited(const Trace& trace, std::string_view policy, const ReplaySettings& settings = {},
                Millis before = kNever) {
  const Schedule schedule(trace);
  Visited run;
  std::set<HostId> closed;
  IdVector<VmId, HostId> hosts(schedule.vm_count());
  const auto on_event = [&](const Event& event) {
    const EventType type = event.type;
    if (type == EventType::kPlace || type == EventType::kMigrateEnd) hosts[event.vm] = event.host;
    if (type == EventType::kExit || type == EventType::kCrash) hosts[event.vm] = {};
    const bool disturbs = type == EventType::kPlace || type == EventType::kMigrateStart ||
                          type == EventType::kMigrateEnd || type == EventType::kPowerOff;
    const std::string line = log_line(schedule, event);
    EXPECT_FALSE(disturbs && closed.contains(event.host)) << policy << ": " << line;
    if (event.time < before) run.log.push_back(line);
  };
  const auto on_visit = [&](Millis time, std::string_view event, HostId host) {
    if (event == "host_close") closed.insert(host);
    if (event == "host_open") closed.erase(host);
    EXPECT_FALSE(event == "upgrade_start" && std::ranges::count(hosts, host) > 0) << policy << " at " << time;
    if (time < before)
      run.visits.push_back(fmt::format("{} {} {}", time / kSecond, event, trace.hosts[host].name));
  };
  run.result = replay(schedule, find_policy(policy), settings, {.on_event = on_event, .on_visit = on_visit});
  run.upgrades = run.result.upgrades.value();
  return run;
}

TraceUpgrade upgrade(HostId host, Millis true_duration_ms, std::string type = "bios") {
  return {.host = host,
          .listed = {.host = fmt::format("h{}", host.index()), .type = std::move(type), .version = "2"},
          .true_duration_ms = true_duration_ms};
}

// Three hosts, two VMs on the first, and a window from hour 1 to 5. Without history an upgrade gets an hour.
Trace with_upgrades(std::vector<TraceUpgrade> upgrades,
                    std::vector<UpgradeWindow> windows = {{kHour, 5 * kHour}}) {
  Trace trace = trace_of(3, 3 * kDay, {vm("a", kOpen, kOpen, 2, kH0), vm("b", kOpen, kOpen, 2, kH0)});
  trace.campaign =
      std::make_shared<const TraceCampaign>(TraceCampaign{std::move(upgrades), std::move(windows)});
  return trace;
}

TEST(Campaign, DrainsAHostKeepsItDownForTheTrueDurationAndReopensIt) {
  Trace trace = with_upgrades({upgrade(kH0, 20 * kMinute)});
  trace.vms.push_back(vm("during", 70 * kMinute, kOpen, 16));
  trace.vms.push_back(vm("after", 2 * kHour, kOpen, 16));
  const Visited run = visited(trace, "first-fit");
  ASSERT_EQ(run.visits.size(), 4);
  const int start = std::stoi(run.visits[1]);
  EXPECT_THAT(start, testing::AllOf(testing::Gt(3600), testing::Lt(3660)));
  EXPECT_THAT(run.visits, ElementsAre("3600 host_close h0", fmt::format("{} upgrade_start h0", start),
                                      fmt::format("{} upgrade_end h0", start + 1200),
                                      fmt::format("{} host_open h0", start + 1200 + 300 + 60)));
  EXPECT_THAT(run.log, Contains("7200 place after h0"));
  EXPECT_EQ(run.result.migrations, 2);
  EXPECT_EQ(run.upgrades.drain_migrations, 2);
  EXPECT_EQ(run.upgrades.completed, 1);
  EXPECT_EQ(run.upgrades.cancelled + run.upgrades.pending, 0);
  EXPECT_EQ(run.upgrades.timeline.front(), 0);
  EXPECT_EQ(run.upgrades.timeline.back(), 1);
}

TEST(Campaign, WakesASleepingHostWithoutADrainAndPutsItBackToSleep) {
  Trace trace = powered(with_upgrades({upgrade(kH2, 20 * kMinute)}));
  trace.host_periods = {{.host = kH2, .state = RecordedState::kOff}};
  const Visited run = visited(trace, "best-fit");
  EXPECT_THAT(run.visits, ElementsAre("3600 host_close h2", "3900 upgrade_start h2", "5100 upgrade_end h2",
                                      "5460 host_open h2"));
  EXPECT_THAT(run.log, IsSupersetOf({"3600 on - h2", "5520 off - h2"}));
  EXPECT_EQ(run.result.migrations, 0);
  EXPECT_EQ(run.upgrades.visits_without_moves, 1);
}

TEST(Campaign, StartsNothingThatNoLongerFitsAndSendsAnOverrunToRepair) {
  const std::vector<UpgradeWindow> nights{
      {kHour, 5 * kHour}, {25 * kHour, 29 * kHour}, {49 * kHour, 53 * kHour}};
  const Visited run =
      visited(with_upgrades({upgrade(kH1, 5 * kHour), upgrade(kH1, kMinute, "nic")}, nights), "best-fit");
  EXPECT_THAT(run.visits,
              ElementsAre("3600 host_close h1", "3600 upgrade_start h1", "21600 upgrade_end h1",
                          "108360 host_open h1", "176400 host_close h1", "176400 upgrade_start h1",
                          "176460 upgrade_end h1", "176820 host_open h1"));
  EXPECT_EQ(run.upgrades.cancelled, 2);
  EXPECT_EQ(run.upgrades.completed, 1);
  EXPECT_EQ(run.upgrades.overruns, 1);
  EXPECT_THAT(run.result.notes.at(0).text, HasSubstr("h1 overran its window"));
}

TEST(Campaign, CancelsTheVisitOfAHostThatFailsAndComesBackToIt) {
  Trace trace = with_upgrades({upgrade(kH1, 30 * kMinute)});
  trace.failures = {{.host = kH1, .start = 70 * kMinute, .end = 2 * kHour}};
  const Visited run = visited(trace, "best-fit");
  EXPECT_THAT(run.visits, Contains("4200 host_open h1"));
  EXPECT_EQ(run.upgrades.cancelled, 1);
  EXPECT_EQ(run.upgrades.completed, 1);
}

TEST(Campaign, DrainsAgainWhenATargetFails) {
  Trace trace = with_upgrades({upgrade(kH0, kMinute)}, {{kHour, 5 * kHour, 2}});
  trace.vms.push_back(vm("c", kOpen, kOpen, 1, kH2));
  const ReplaySettings no_spare{.policy = {.power = {.spare_hosts = 0}}};
  const Outcome calm = replayed(trace, "best-fit", no_spare);
  const auto first = std::ranges::find(calm.events, EventType::kMigrateStart, &Event::type);
  ASSERT_NE(first, calm.events.end());
  trace.failures = {{.host = first->host, .start = first->time + kSecond}};
  const Visited run = visited(trace, "best-fit", no_spare);
  EXPECT_EQ(run.result.aborted_migrations, 1);
  EXPECT_EQ(run.upgrades.visits, 1);
  EXPECT_EQ(run.upgrades.completed, 1);
}

TEST(Campaign, WaitsForAReleaseAndDropsWhatIsSubsumed) {
  TraceUpgrade late = upgrade(kH1, kMinute);
  late.released = 2 * kHour;
  TraceUpgrade wide = upgrade(kH2, kMinute);
  wide.listed.subsumes = {"me"};
  const Visited run = visited(with_upgrades({late, wide, upgrade(kH2, kMinute, "me")}), "best-fit");
  EXPECT_THAT(run.visits, Contains(testing::MatchesRegex("7[2-7][0-9][0-9] host_close h1")));
  EXPECT_EQ(run.upgrades.completed, 2);
  EXPECT_EQ(run.upgrades.pending, 0);
}

TEST(Campaign, NamesTheVmThatBlocksAHost) {
  Trace trace = with_upgrades({upgrade(kH0, kMinute)});
  trace.vms[1].spec.migratable = false;
  const Visited run = visited(trace, "best-fit");
  EXPECT_THAT(run.visits, IsEmpty());
  EXPECT_EQ(run.upgrades.pending, 1);
  EXPECT_THAT(run.result.notes.at(0).text, HasSubstr("b on h0"));
}

TEST(Campaign, KeepsHardRulesWhileItDrains) {
  Trace trace = with_upgrades({upgrade(kH0, kMinute)});
  trace.vms.push_back(vm("c", kOpen, kOpen, 2, kH1));
  trace.rules = {{.name = "apart", .vms = {VmId(0), VmId(2)}},
                 {.name = "together", .type = RuleType::kTogether, .vms = {VmId(0), VmId(1)}}};
  const Visited run = visited(trace, "best-fit", {.policy = {.power = {.spare_hosts = 0}}});
  EXPECT_THAT(run.log, IsSupersetOf({HasSubstr("arrive a h2"), HasSubstr("arrive b h2")}));
  EXPECT_EQ(run.result.breach_vm_hours, 0);
}

TEST(Campaign, DrainsOnlyOnceAGivenBudgetHasEarnedTheMoves) {
  const Trace trace = with_upgrades({upgrade(kH0, kMinute)}, {{kHour, 5 * kHour}, {25 * kHour, 29 * kHour}});
  EXPECT_THAT(visited(trace, "best-fit", {.move_budget = 0}).visits, IsEmpty());
  EXPECT_EQ(visited(trace, "best-fit", {.move_budget = 1}).visits.at(0), "90000 host_close h0");
}

TEST(Campaign, SavesAGivenBudgetForADrainThatWaits) {
  Trace trace = with_upgrades({upgrade(kH0, kMinute)}, {{kHour, 5 * kHour}, {25 * kHour, 29 * kHour}});
  // Left to itself, best fit spends its first move on this one.
  trace.vms.push_back(vm("stray", kOpen, kOpen, 1, kH1));
  EXPECT_EQ(visited(trace, "best-fit", {.move_budget = 0.7}).visits.at(0), "90000 host_close h0");
}

TEST(Campaign, RefusesACycleOfPrerequisites) {
  TraceUpgrade own = upgrade(kH1, kMinute);
  own.listed.prerequisites = {"bios"};
  EXPECT_THAT([&] { replayed(with_upgrades({own}), "best-fit"); }, refuses("upgrades.csv", "cycle"));
}

// So small a fleet is nearly full with some seeds.
const Trace& small_combined() {
  static const Trace trace = find_scenario("combined").generate({.hosts = 10, .days = 2, .seed = 3});
  return trace;
}

ReplaySettings quick() {
  return {.lifetimes = {.max_rows_per_label = 200}, .policy = {.power = {.forecaster = "persistence"}}};
}

TEST(CombinedScenario, HasEveryPartAtItsUsualSize) {
  const Trace trace = generate_scenario("combined", 1);
  EXPECT_TRUE(has_power_curves(trace));
  EXPECT_FALSE(trace.usage.times.empty());
  EXPECT_THAT(trace.failures, Contains(testing::Field(&HostFailure::warning_ms, 0)));
  EXPECT_THAT(trace.failures, Contains(testing::Field(&HostFailure::warning_ms, 20 * kMinute)));
  EXPECT_EQ(trace.campaign->windows.size(), 5);
  EXPECT_THAT(trace.campaign->upgrades, Contains(testing::Field(&TraceUpgrade::released, Not(kOpen))));
}

TEST(CombinedScenario, IsUpgradedUnderEveryPapersPolicyByItsOwnMethod) {
  for (const auto& [policy, method] :
       {std::pair("dvla", "worst-case"), std::pair("lr-mmt", "worst-case"),
        std::pair("gp-threshold", "worst-case"), std::pair("cost-matrix", "worst-case"),
        std::pair("acela", "acela"), std::pair("berth", "berth")}) {
    const Visited run = visited(small_combined(), policy, quick());
    EXPECT_EQ(run.upgrades.method, method);
    EXPECT_GT(run.upgrades.completed, 2) << policy;
    EXPECT_EQ(run.result.rejected, 0) << policy;
  }
}

TEST(CombinedScenario, ReplaysTheSameOnceWritten) {
  const TempDir dir;
  write_trace(small_combined(), dir.path());
  std::vector<std::string> warnings;
  const Trace written = read_trace(dir.path(), warnings);
  EXPECT_THAT(warnings, IsEmpty());
  expect_same_trace(written, small_combined());
  ReplaySettings settings = quick();
  settings.upgrades = DurationMethod::kBerth;
  const Visited original = visited(small_combined(), "lr-mmt", settings);
  const Visited again = visited(written, "lr-mmt", settings);
  EXPECT_EQ(again.log, original.log);
  EXPECT_EQ(again.visits, original.visits);
}

TEST(CombinedScenario, ChangingTheFutureChangesNoEarlierEvent) {
  const Trace& trace = small_combined();
  const Millis cut = trace.begin + 26 * kHour;
  const Visited original = visited(trace, "berth", quick(), cut);
  ASSERT_THAT(original.visits, Not(IsEmpty()));

  Trace changed = trace;
  for (TraceVm& vm : changed.vms) {
    if (vm.end > cut) vm.end = std::max(cut, vm.start.value_or(cut)) + kMinute;
  }
  changed.failures.push_back({.host = kH0, .start = cut + kMinute});
  TraceCampaign campaign = *trace.campaign;
  // Those of a host that has yet to be visited.
  const auto unvisited = [&](const TraceUpgrade& upgrade) {
    return std::ranges::none_of(original.visits,
                                [&](const std::string& line) { return line.ends_with(upgrade.listed.host); });
  };
  ASSERT_TRUE(std::ranges::any_of(campaign.upgrades, unvisited));
  for (TraceUpgrade& upgrade : campaign.upgrades) upgrade.true_duration_ms *= unvisited(upgrade) ? 9 : 1;
  campaign.upgrades.insert(campaign.upgrades.begin(), campaign.upgrades.back())->released = cut;
  for (PastUpgrade run : trace.campaign->history) {
    run.start = cut;
    run.duration_ms *= 3;
    campaign.history.push_back(run);
  }
  changed.campaign = std::make_shared<const TraceCampaign>(std::move(campaign));

  const Visited other = visited(changed, "berth", quick(), cut);
  EXPECT_EQ(other.log, original.log);
  EXPECT_EQ(other.visits, original.visits);
  EXPECT_NE(other.upgrades.timeline, original.upgrades.timeline);
}

}  // namespace
}  // namespace berth
