#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <random>
#include <set>

#include "base/error.h"
#include "base/random.h"
#include "check/plan_check.h"
#include "decide/cluster.h"
#include "decide/plan/sequence.h"
#include "decide/upgrade/budget.h"
#include "decide/upgrade/drainer.h"
#include "decide/upgrade/schedule.h"
#include "fleet/failover.h"

namespace berth {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Hosts boot in five minutes and checks take one, so a 54-minute upgrade makes an empty host's visit an hour.
struct Nights : Cluster {
  explicit Nights(const Names& hosts, Millis length = 4 * kHour) : Cluster(hosts) {
    campaign.hosts.resize(hosts.size());
    for (Millis night = 0; night < 20; ++night)
      campaign.windows.push_back({night * kDay, night * kDay + length});
  }

  Upgrade& upgrade(const std::string& host, const std::string& type = "bios", Millis minutes = 54) {
    return campaign.upgrades.emplace_back(Upgrade{
        .host = host_id(host), .type = type, .version = "2", .duration = {.bound_ms = minutes * kMinute}});
  }
  void upgrade_all() {
    for (const SnapshotHost& host : snapshot.hosts) upgrade(host.spec.name);
  }
  CampaignHost& role(const std::string& host) { return campaign.hosts[host_id(host)]; }
  CampaignVm& outlook(const std::string& vm) { return campaign.vms.grow_to(vm_id(vm)); }

  UpgradeSchedule schedule() const { return schedule_upgrades(snapshot, campaign, limits); }
  // "a@60:bios+nic" for a visit that starts after 60 minutes.
  Names visits() const {
    Names lines;
    for (const Visit& visit : schedule().visits) {
      lines.push_back(snapshot.hosts[visit.host].spec.name + '@' + std::to_string(visit.start / kMinute));
      for (const std::size_t index : visit.upgrades)
        lines.back() += (index == visit.upgrades.front() ? ':' : '+') + campaign.upgrades[index].type;
    }
    return lines;
  }
  Names moves() const {
    Names lines;
    for (const Visit& visit : schedule().visits) {
      for (const Change& change : visit.drain)
        lines.push_back((change.vm ? snapshot.vms[change.vm].spec.name + '>' : "+") +
                        snapshot.hosts[change.to].spec.name);
    }
    return lines;
  }
  Names blockers() const {
    Names lines;
    for (const UpgradeBlocker& blocker : schedule().blockers)
      lines.push_back(blocker.subject + ": " + blocker.reason);
    return lines;
  }

  Campaign campaign;
  UpgradeSettings limits{.spare_hosts = 0, .canaries = false};
};

// Log-normal, with a median of ten minutes.
DurationEstimate long_tailed(double rack_share) {
  Random random(1, "ratios");
  std::lognormal_distribution<float> draw(0, 0.6F);
  DurationSpread spread{.ratios = std::vector<float>(2000), .rack_share = rack_share};
  for (float& ratio : spread.ratios) ratio = draw(random);
  std::ranges::sort(spread.ratios);
  return {.bound_ms = from_seconds(600 * spread.ratios[1900]),
          .typical_ms = 10 * kMinute,
          .spread = std::make_shared<DurationSpread>(spread)};
}

TEST(TimeBudget, CoversASumAsOftenAsAskedAndNeedsLessThanItsBoundsAddedUp) {
  const UpgradeSettings settings;
  for (const double share : {0.0, 0.5}) {
    const DurationEstimate estimate = long_tailed(share);
    TimeBudget budget(settings);
    for (int part = 0; part < 6; ++part) budget.add(estimate);
    EXPECT_LT(budget.bound(), 6 * estimate.bound_ms);

    Random random(2, "sums");
    std::normal_distribution<double> normal;
    int covered = 0;
    for (int night = 0; night < 4000; ++night) {
      const double rack = std::sqrt(share) * normal(random);
      double sum_s = 0;
      for (int part = 0; part < 6; ++part)
        sum_s += 600 * std::exp(0.6 * (rack + std::sqrt(1 - share) * normal(random)));
      covered += from_seconds(sum_s) <= budget.bound() ? 1 : 0;
    }
    EXPECT_NEAR(ratio(covered, 4000), 0.95, 0.02) << share;
  }
}

TEST(TimeBudget, GivesOneUpgradeItsOwnBound) {
  const UpgradeSettings settings;
  TimeBudget budget(settings);
  budget.add(kMinute);
  budget.add(long_tailed(0.3));
  EXPECT_EQ(budget.bound(), kMinute + long_tailed(0.3).bound_ms);
  EXPECT_LT(budget.expected(), budget.bound());
}

TEST(UpgradeSchedule, FillsAWindowAndGoesOnTheNextNight) {
  Nights nights({"a", "b", "c"}, 2 * kHour);
  nights.upgrade_all();
  EXPECT_THAT(nights.visits(), ElementsAre("a@0:bios", "b@60:bios", "c@1440:bios"));
  nights.campaign.windows.resize(1);
  EXPECT_EQ(nights.schedule().hosts_unreached, 1);
  EXPECT_THAT(nights.schedule().left, ElementsAre(2));
}

TEST(UpgradeSchedule, OrdersByNearDeadlineThenPriorityThenShortest) {
  Nights nights({"a"}, 8 * kHour);
  nights.upgrade("a", "long", 30);
  nights.upgrade("a", "short", 10);
  nights.upgrade("a", "urgent", 40).priority = 5;
  nights.upgrade("a", "due", 50).deadline = 9 * kDay;
  EXPECT_THAT(nights.visits(), ElementsAre("a@0:due+urgent+short+long"));
}

TEST(UpgradeSchedule, APrerequisiteTakesOnUrgencyAndIsRebootedIntoFirst) {
  Nights nights({"a", "b"});
  nights.upgrade("a", "nic").priority = 1;
  nights.upgrade("b", "bmc");
  nights.upgrade("b").prerequisites = {"bmc"};
  nights.campaign.upgrades.back().priority = 2;
  EXPECT_THAT(nights.visits(), ElementsAre("b@0:bmc", "b@60:bios", "a@120:nic"));
  nights.campaign.upgrades[1].reboot = false;
  EXPECT_THAT(nights.visits(), ElementsAre("b@0:bmc+bios", "a@114:nic"));
}

TEST(UpgradeSchedule, DropsWhatIsSubsumedUnlessItIsNeededFirst) {
  Nights nights({"a"});
  nights.upgrade("a", "me");
  nights.upgrade("a", "bios").subsumes = {"me"};
  nights.upgrade("a", "nic", 10).prerequisites = {"me"};
  EXPECT_THAT(nights.visits(), ElementsAre("a@0:bios", "a@60:nic"));
  EXPECT_THAT(nights.schedule().subsumed, ElementsAre(0));
  nights.campaign.upgrades[1].prerequisites = {"me"};
  EXPECT_THAT(nights.schedule().subsumed, IsEmpty());
}

TEST(UpgradeSchedule, OfVersionsThatSubsumeTheirOwnTypeOnlyTheLastRuns) {
  Nights nights({"a"});
  for (int version = 0; version < 3; ++version) nights.upgrade("a").subsumes = {"bios"};
  EXPECT_THAT(nights.schedule().subsumed, ElementsAre(0, 1));
  EXPECT_THAT(nights.schedule().visits.at(0).upgrades, ElementsAre(2));
}

TEST(UpgradeSchedule, TheDeadlineOfWhatIsSubsumedStillCounts) {
  Nights nights({"a"});
  nights.upgrade("a", "me").deadline = 30 * kMinute;
  nights.upgrade("a", "bios").subsumes = {"me"};
  EXPECT_THAT(nights.blockers(), ElementsAre(HasSubstr("30m after the deadline of what it subsumes")));
}

TEST(UpgradeSchedule, NamesAHostWhoseStoppedVmsMakeItTooLongForAnyWindow) {
  Nights nights({"a", "b"}, 62 * kMinute);
  nights.vm("gpu", "a", 8).spec.migratable = false;
  nights.outlook("gpu").maintenance = VmMaintenance::kStopAndStart;
  nights.upgrade("a");
  EXPECT_THAT(nights.blockers(), ElementsAre(HasSubstr("a needs 63m with its drain")));
}

TEST(UpgradeSchedule, NamesACycle) {
  Nights nights({"a"});
  nights.upgrade("a", "nic", 1).prerequisites = {"bios"};
  nights.upgrade("a", "bios").prerequisites = {"bmc"};
  nights.upgrade("a", "bmc").prerequisites = {"bios"};
  EXPECT_THAT([&] { nights.schedule(); },
              testing::ThrowsMessage<InputError>(HasSubstr("bios needs bmc, which needs bios")));
}

TEST(UpgradeSchedule, EachModelHasACanaryThatSoaks) {
  Nights nights({"a", "b", "c"});
  nights.upgrade_all();
  nights.role("c").model = "other";
  nights.limits.canaries = true;
  nights.limits.max_down = 3;
  EXPECT_THAT(nights.visits(), ElementsAre("a@0:bios", "c@0:bios", "b@120:bios"));
  nights.campaign.canaries[{"bios", "2", ""}] = -30 * kMinute;
  EXPECT_THAT(nights.visits(), ElementsAre("c@0:bios", "a@30:bios", "b@30:bios"));
}

TEST(UpgradeSchedule, KeepsToGroupsStorageAndQuorum) {
  Nights nights({"a", "b", "c", "d", "e"});
  nights.upgrade_all();
  nights.limits.max_down = 5;
  nights.role("a").group = nights.role("b").group = "r1";
  nights.role("c").storage = nights.role("d").storage = true;
  EXPECT_THAT(nights.visits(), ElementsAre("a@0:bios", "c@0:bios", "e@0:bios", "b@60:bios", "d@60:bios"));
  for (CampaignHost& host : nights.campaign.hosts) host = {.votes = true};
  EXPECT_THAT(nights.visits(), ElementsAre("a@0:bios", "b@0:bios", "c@60:bios", "d@60:bios", "e@120:bios"));
}

TEST(UpgradeSchedule, TwoVotersNeedAWitness) {
  Nights nights({"a", "b"});
  nights.upgrade("a");
  nights.role("a").votes = nights.role("b").votes = true;
  EXPECT_THAT(nights.blockers(), ElementsAre(HasSubstr("1 of 2 votes")));
  nights.limits.witnesses = 1;
  EXPECT_THAT(nights.visits(), ElementsAre("a@0:bios"));
}

TEST(UpgradeSchedule, AHostInRepairCountsAgainstTheCapAndOneUnderWayIsWaitedFor) {
  Nights nights({"a", "b"});
  nights.upgrade("b");
  nights.role("a").in_repair = true;
  EXPECT_THAT(nights.blockers(), ElementsAre(HasSubstr("a is already down, and max_down is 1")));
  nights.role("a") = {.busy_until = 20 * kMinute};
  EXPECT_THAT(nights.visits(), ElementsAre("b@20:bios"));
}

TEST(UpgradeSchedule, DoesEmptyAndSleepingHostsFirstAndMovesEachVmOnce) {
  Nights nights({"a", "b", "c", "d"}, 8 * kHour);
  nights.vms(3, "a", 8);
  nights.vms(2, "b", 8);
  nights.host("d").state = HostState::kOff;
  nights.upgrade_all();
  EXPECT_THAT(nights.blockers(), ElementsAre(HasSubstr("d is off")));
  nights.limits.can_wake = true;
  const UpgradeSchedule schedule = nights.schedule();
  ASSERT_EQ(schedule.visits.size(), 4);
  EXPECT_EQ(schedule.visits[0].reason, "is empty");
  EXPECT_TRUE(schedule.visits[1].asleep);
  EXPECT_EQ(schedule.visits[1].drain_ms, 5 * kMinute);
  EXPECT_THAT(nights.moves(), ElementsAre("b0>c", "b1>c", "a0>b", "a1>b", "a2>b"));
}

TEST(UpgradeSchedule, LetsShortLivedVmsEndAndGathersLongLivedOnes) {
  Nights nights({"a", "b", "short", "long"}, 90 * kMinute);
  nights.vm("job", "a", 8);
  nights.vm("db", "b", 8);
  nights.vm("web", "b", 8);
  nights.vm("other-job", "short", 1);
  nights.vm("other-db", "long", 24);
  nights.outlook("job").survival = nights.outlook("other-job").survival =
      SurvivalCurve::ending_after(6 * kHour);
  nights.upgrade("a");
  nights.upgrade("b");
  EXPECT_THAT(nights.visits(), ElementsAre("b@0:bios", "a@1440:bios"));
  EXPECT_THAT(nights.moves(), ElementsAre("db>long", "web>long"));
  EXPECT_THAT(nights.schedule().visits[1].awaited, ElementsAre(nights.vm_id("job")));
}

TEST(UpgradeSchedule, InALargeFleetVmsShareATargetWhileItStaysRoomy) {
  Names hosts;
  for (int number = 0; number <= 2000; ++number) hosts.push_back("h" + std::to_string(number));
  Nights nights(hosts);
  nights.vms(4, "h0", 8);
  nights.upgrade("h0");
  EXPECT_THAT(nights.moves(), ElementsAre("h00>h1", "h01>h1", "h02>h1", "h03>h2"));
}

TEST(UpgradeSchedule, AvoidsMovesThatThePlatformRefused) {
  Nights nights({"a", "b", "c"});
  nights.vm("web", "a", 8);
  nights.upgrade("a");
  nights.campaign.refused = {{nights.vm_id("web"), nights.host_id("b")}};
  EXPECT_THAT(nights.moves(), ElementsAre("web>c"));
}

TEST(UpgradeSchedule, AnUnmovableVmBlocksUnlessItMayBeDown) {
  Nights nights({"a", "b"});
  nights.vm("gpu", "a", 8).spec.migratable = false;
  nights.upgrade("a");
  EXPECT_THAT(nights.blockers(), ElementsAre("gpu: gpu on a is not migratable"));

  nights.outlook("gpu").maintenance = VmMaintenance::kStopAndStart;
  const VmOutage stopped = nights.schedule().visits.at(0).outages.at(0);
  EXPECT_FALSE(stopped.target);
  EXPECT_EQ(stopped.downtime_ms, 63 * kMinute);

  nights.outlook("gpu").maintenance = VmMaintenance::kColdMigrate;
  const VmOutage moved = nights.schedule().visits.at(0).outages.at(0);
  EXPECT_EQ(moved.target, nights.host_id("b"));
  EXPECT_LT(moved.downtime_ms, 4 * kMinute);
  EXPECT_THAT(nights.moves(), IsEmpty());
}

TEST(UpgradeSchedule, KeepsRoomForAFailureOrWakesAHostForIt) {
  Nights nights({"a", "b", "c", "d"});
  for (const char* host : {"a", "b", "c"}) nights.vms(3, host, 10);
  nights.host("d").state = HostState::kOff;
  nights.upgrade("a");
  nights.limits.spare_hosts = 1;
  EXPECT_THAT(nights.blockers(), ElementsAre(HasSubstr("lack room for 1 host failing too")));
  nights.limits.can_wake = true;
  EXPECT_THAT(nights.moves(), Contains("+d"));
}

// Without `a`, the others lack room for a failure until a sleeper wakes.
Nights short_of_one_host() {
  Nights nights({"a", "b", "c", "barred", "allowed"});
  for (const char* host : {"a", "b", "c"}) nights.vms(3, host, 10);
  nights.host("barred").state = nights.host("allowed").state = HostState::kOff;
  nights.upgrade("a");
  nights.limits.spare_hosts = 1;
  nights.limits.can_wake = true;
  return nights;
}

TEST(UpgradeSchedule, WakesNoHostThatATagOrARuleKeepsFromTheVmsWithoutRoom) {
  const auto wakes_only_allowed = testing::AllOf(Contains("+allowed"), testing::Not(Contains("+barred")));
  EXPECT_THAT(short_of_one_host().moves(), Contains("+barred"));

  Nights tagged = short_of_one_host();
  for (const char* host : {"a", "b", "c", "allowed"}) tagged.host(host).spec.tags = {"ssd"};
  for (SnapshotVm& vm : tagged.snapshot.vms) vm.spec.needs = needing({.tags = {"ssd"}});
  EXPECT_THAT(tagged.moves(), wakes_only_allowed);

  Nights ruled = short_of_one_host();
  Names vms;
  for (const SnapshotVm& vm : ruled.snapshot.vms) vms.push_back(vm.spec.name);
  ruled.rule(RuleType::kOnHosts, vms, {"a", "b", "c", "allowed"});
  EXPECT_THAT(ruled.moves(), wakes_only_allowed);
}

// There is room for a visit or a failure but not both. Every gap that is opened closes another, and each
// check that shows this backtracks through like VMs.
TEST(Drainer, GivesUpOnAPackedClusterAfterABoundedNumberOfTrials) {
  Names hosts;
  for (int number = 10; number < 34; ++number) hosts.push_back("h" + std::to_string(number));
  Nights nights(hosts);
  for (std::size_t index = 0; index < hosts.size(); ++index)
    nights.vms(index % 2 == 0 ? 16 : 14, hosts[index], 4);
  nights.upgrade_all();
  nights.limits.spare_hosts = 1;

  Drainer drainer(nights.snapshot, nights.campaign, nights.limits);
  for (const HostId host : drainer.fleet().hosts()) {
    Visit visit{.host = host};
    EXPECT_FALSE(drainer.empty(visit, 1, nullptr));
    EXPECT_TRUE(drainer.spare_room().fatal());
  }
  // Each trial move counts as a change of the hosts that it touches.
  EXPECT_LT(drainer.fleet().changes().revision(), 3'000'000);
}

TEST(UpgradeSchedule, LeavesTheGapInWhichALargeVmWouldRestart) {
  Nights nights({"a", "large", "gap", "half", "other"});
  nights.vm("web", "a", 20);
  nights.vm("db", "large", 50);
  nights.vm("x", "half", 20);
  nights.vm("y", "other", 24);
  nights.upgrade("a");
  EXPECT_THAT(nights.moves(), ElementsAre("web>gap"));
  nights.limits.spare_hosts = 1;
  EXPECT_THAT(nights.moves(), ElementsAre("web>other"));
}

TEST(UpgradeSchedule, OpensAnotherGapWhenTheHostToVisitIsTheOnlyOne) {
  Nights nights({"gap", "large", "half", "other"});
  nights.vm("db", "large", 50);
  nights.vm("x", "half", 20);
  nights.vm("y", "other", 24);
  nights.upgrade("gap");
  nights.limits.spare_hosts = 1;
  EXPECT_THAT(nights.moves(), ElementsAre(testing::AnyOf("x>other", "y>half")));
}

TEST(UpgradeSchedule, AnUnrelatedLackOfSpareRoomBlocksNothing) {
  Nights nights({"a", "b", "c", "d", "e"});
  nights.vm("db1", "a", 40);
  nights.vm("db2", "b", 40);
  nights.rule(RuleType::kOnHosts, {"db1", "db2"}, {"a", "b"});
  nights.vm("web", "c", 8);
  nights.upgrade("c");
  nights.limits.spare_hosts = 1;
  EXPECT_THAT(nights.visits(), ElementsAre("c@0:bios"));
  EXPECT_THAT(nights.schedule().notes, ElementsAre(HasSubstr("already lacks room")));
}

TEST(UpgradeSchedule, SaysWhichVmHasNoRoomAndWhichDeadlineIsMissed) {
  Nights nights({"a", "b", "c"});
  nights.vm("big", "a", 60);
  nights.vm("x", "b", 40).spec.automation = Automation::kForbidden;
  nights.vm("y", "c", 40);
  nights.upgrade("a");
  EXPECT_THAT(nights.blockers(), ElementsAre(HasSubstr("big on a fits nowhere else")));

  Nights late({"a"});
  late.upgrade("a").deadline = 30 * kMinute;
  EXPECT_THAT(late.blockers(), ElementsAre(HasSubstr("30m after its deadline")));
}

TEST(UpgradeSchedule, BerthsOwnHostGoesLastAndOnlyWithAHandOver) {
  Nights nights({"a", "b"});
  nights.upgrade("a").priority = 9;
  nights.upgrade("b");
  nights.role("a").runs_berth = true;
  nights.limits.max_down = 2;
  EXPECT_THAT(nights.blockers(), ElementsAre(HasSubstr("no way to hand over")));
  nights.limits.can_hand_over = true;
  EXPECT_THAT(nights.visits(), ElementsAre("b@0:bios", "a@60:bios"));
}

TEST(UpgradeSchedule, WaitsForTheTrough) {
  Nights nights({"a", "b"}, 6 * kHour);
  nights.vm("x", "a", 8, 8, 4);
  nights.upgrade("a", "bios", 30);
  nights.campaign.load.factors = {1, 1, 0.8, 0.3, 0.6, 1};
  EXPECT_THAT(nights.visits(), ElementsAre("a@180:bios"));
  nights.limits.use_troughs = false;
  EXPECT_THAT(nights.visits(), ElementsAre("a@0:bios"));

  // Together these would make a host hot, except in the trough.
  nights.vm("y", "b", 8, 16, 13);
  EXPECT_THAT(nights.visits(), IsEmpty());
  nights.limits.use_troughs = true;
  EXPECT_THAT(nights.visits(), ElementsAre("a@180:bios"));
}

Nights random_campaign(std::uint64_t seed) {
  static const DurationEstimate duration = long_tailed(0.3);
  Random random(seed, "campaign");
  Names hosts;
  for (std::size_t left = 3 + random.below(10); left > 0; --left) hosts.push_back("h" + std::to_string(left));
  Nights nights(hosts, static_cast<Millis>(2 + random.below(4)) * kHour);
  nights.limits = {.max_down = 1 + random.below(4), .group_share = 0.5, .spare_hosts = random.below(2)};
  for (const std::string& host : hosts) {
    nights.role(host) = {.model = std::to_string(random.below(2)),
                         .group = "r" + std::to_string(random.below(3)),
                         .storage = random.chance(0.3)};
    for (std::size_t left = random.below(5); left > 0; --left)
      nights.vm(host + "-" + std::to_string(left), host, static_cast<double>(4 + random.below(12)));
    for (const char* type : {"bmc", "bios", "nic"}) {
      if (random.chance(0.3)) continue;
      Upgrade& upgrade = nights.upgrade(host, type);
      upgrade.duration = duration;
      upgrade.priority = static_cast<int>(random.below(2));
      if (upgrade.type == "bios") upgrade.prerequisites = {"bmc"};
    }
  }
  if (nights.snapshot.vms.size() > 5)
    nights.rule(RuleType::kApart,
                {nights.snapshot.vms.front().spec.name, nights.snapshot.vms.back().spec.name});
  return nights;
}

void expect_limits_kept(const Nights& nights, const std::vector<const Visit*>& down) {
  const auto& roles = nights.campaign.hosts;
  EXPECT_LE(down.size(), nights.limits.max_down);
  EXPECT_LE(std::ranges::count_if(down, [&](const Visit* visit) { return roles[visit->host].storage; }), 1);
  const std::string& group = roles[down.back()->host].group;
  EXPECT_LE(
      std::ranges::count_if(down, [&](const Visit* visit) { return roles[visit->host].group == group; }),
      std::max<std::int64_t>(std::ranges::count(roles, group, &CampaignHost::group) / 2, 1));
}

// The checker judges each drain on a fleet that follows the schedule.
void expect_sound_drain(const Nights& nights, Trial& trial, Fleet& fleet, const Visit& visit) {
  trial.set_state(visit.host, HostState::kMaintenance);
  Plan plan = sequence_actions(fleet, visit.drain, {});
  for (Action& action : plan.actions) action.reason = "upgrade";
  EXPECT_EQ(plan_fault(fleet, plan), std::nullopt);
  for (const Change& change : visit.drain) trial.move(change.vm, change.to);
  EXPECT_THAT(fleet.vms_on(visit.host), IsEmpty());
  EXPECT_TRUE(nights.limits.spare_hosts == 0 || !Failover(fleet).judge(1).fatal);
}

TEST(UpgradeSchedule, RandomCampaignsKeepEveryLimit) {
  std::size_t visits = 0;
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    const Nights nights = random_campaign(seed);
    const UpgradeSchedule schedule = nights.schedule();
    Fleet fleet(nights.snapshot);
    Trial trial(fleet);
    std::vector<const Visit*> down;
    std::multiset<std::size_t> placed(schedule.left.begin(), schedule.left.end());
    std::map<Release, Millis> soaked;
    for (const Visit& visit : schedule.visits) {
      std::erase_if(down, [&](const Visit* earlier) {
        if (earlier->end() <= visit.start) trial.set_state(earlier->host, HostState::kOn);
        return earlier->end() <= visit.start;
      });
      down.push_back(&visit);
      expect_limits_kept(nights, down);
      expect_sound_drain(nights, trial, fleet, visit);
      EXPECT_GE(visit.start, nights.campaign.windows[visit.window].begin);
      EXPECT_LE(visit.end(), visit.latest_end);
      EXPECT_LE(visit.latest_end, nights.campaign.windows[visit.window].end);
      for (const std::size_t index : visit.upgrades) {
        const Release release{nights.campaign.upgrades[index].type, "2",
                              nights.campaign.hosts[visit.host].model};
        const auto [canary, first] = soaked.try_emplace(release, visit.end() + kHour);
        EXPECT_TRUE(first || visit.start >= canary->second);
        placed.insert(index);
      }
    }
    EXPECT_EQ(placed.size(), nights.campaign.upgrades.size());
    EXPECT_EQ(std::set(placed.begin(), placed.end()).size(), placed.size());
    EXPECT_EQ(schedule.left.empty(), schedule.blockers.empty());
    visits += schedule.visits.size();
  }
  EXPECT_GT(visits, 900);
}

}  // namespace
}  // namespace berth
