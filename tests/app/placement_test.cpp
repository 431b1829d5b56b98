#include <gmock/gmock.h>

#include <thread>

#include "app/serve/placement/reservation.h"
#include "app/serve/placement_desk.h"
#include "app/serve/shared_records.h"
#include "base/blocked.h"
#include "base/random.h"
#include "decide/explain/questions.h"
#include "support/input_errors.h"
#include "support/small_fleet.h"
#include "support/test_place.h"

namespace berth::serve {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr Millis kStart = 20'000 * kDay;

// Its hosts have 16 cpus and 64 GiB.
ClusterView cluster_of(std::size_t hosts, std::size_t spare_hosts = 0) {
  ClusterView view{.settings = {.spare_hosts = spare_hosts, .now = kStart}};
  for (const HostSpec& host : like_hosts(hosts)) view.snapshot.hosts.add({.spec = host});
  return view;
}

void run(ClusterView& view, const std::string& name, std::size_t host, double cpus) {
  view.snapshot.vms.add({.spec = {.name = name, .size = size_of(cpus, cpus)}, .host = HostId(host)});
}

PlacementQuestion of_cpus(double cpus, std::vector<std::string> rules = {}) {
  return {.vm = {.size = size_of(cpus, cpus), .rules = std::move(rules)}};
}

class PlacementTest : public testing::Test {
 protected:
  PlacementTest() { desk.set_owned(true); }

  void look(Millis began = kStart) { desk.refresh(std::make_shared<ClusterView>(view), began); }
  Placement advise(const PlacementQuestion& question) { return desk.advise(question, records, "lab"); }
  std::string reserve(const std::string& id, const PlacementQuestion& question, Millis now = kStart) {
    return desk.reserve({.id = id, .question = question}, now, records, "lab")->placement.host;
  }
  Snapshot with_reservations() const {
    Snapshot snapshot = view.snapshot;
    desk.add_reservations(snapshot);
    return snapshot;
  }

  TempDir dir;
  SharedRecords records{test_place(dir)};
  ClusterView view = cluster_of(1);
  PlacementDesk desk;
};

TEST_F(PlacementTest, ASmallClusterGetsAHostThatBerthPlaceRanksBest) {
  Random random(1, "placement");
  for (int round = 0; round < 40; ++round) {
    view = cluster_of(8, 1);
    view.settings.goal = static_cast<Goal>(round % 3);
    for (std::size_t vm = 0; vm < 24; ++vm) {
      run(view, "v" + std::to_string(vm), vm % 8, static_cast<double>(1 + random.below(4)));
      view.snapshot.vms.back().tenant = random.below(3) == 0 ? "shop" : "";
      view.snapshot.vms.back().created = kStart - static_cast<Millis>(random.below(100)) * kHour;
      view.snapshot.vms.back().cpu_used = random.below(view.snapshot.vms.back().spec.size.cpus);
    }
    look();
    PlacementQuestion question = of_cpus(2);
    question.vm.tenant = round % 2 == 0 ? "shop" : "";
    const HostRanking ranking = place_vm(
        view.snapshot, {.spec = {.size = question.vm.size}, .tenant = question.vm.tenant}, view.settings, 8);
    const HostId host(std::stoul(advise(question).host.substr(1)));
    // `berth place` counts the new VM among the shapes to come, which shifts its scores a little.
    EXPECT_NEAR(std::ranges::find(ranking.best, host, &RankedHost::host)->score, ranking.best.front().score,
                2)
        << round;
  }
}

TEST_F(PlacementTest, ABurstDoesNotPileOntoTheFullestHostsOfALargeCluster) {
  view = cluster_of(400);
  for (const HostId host : view.snapshot.hosts.ids()) {
    view.snapshot.hosts[host].spec.cpu_overcommit = 3;
    run(view, "v" + std::to_string(host.index()), host.index(), host.index() < 100 ? 32 : 8);
  }
  look();
  for (int vm = 0; vm < 200; ++vm)
    ASSERT_GE(std::stoi(reserve(std::to_string(vm), of_cpus(1)).substr(1)), 100);
}

TEST_F(PlacementTest, ParallelRequestsAmidLooksFillEveryHostExactlyAndKeepTheRules) {
  view = cluster_of(100);
  view.snapshot.rules.push_back({.name = "apart"});
  look();
  std::atomic<int> granted = 0;
  {
    const std::jthread looker([this](const std::stop_token& stop) {
      while (!stop.stop_requested()) look();
    });
    std::vector<std::jthread> schedulers;
    for (int scheduler = 0; scheduler < 4; ++scheduler) {
      schedulers.emplace_back([&, scheduler] {
        for (int vm = 0; vm < 700; ++vm) {
          const std::string id = std::to_string(vm * 4 + scheduler);
          if (reserve(id, vm % 10 == 0 ? of_cpus(1, {"apart"}) : of_cpus(1)).empty()) continue;
          if (vm % 7 != 0 || !desk.release(id)) ++granted;
        }
      });
    }
  }
  const Fleet fleet(with_reservations());
  EXPECT_EQ(granted, 1600);
  for (const HostId host : fleet.hosts()) EXPECT_EQ(fleet.free(host).cpus, 0);
  EXPECT_GT(fleet.rules()[RuleId(0)].vms.size(), 10);
  EXPECT_EQ(fleet.rules().total_breach(false), 0);
}

TEST_F(PlacementTest, ARepeatedIdGetsTheSameAnswerAndAdviceHoldsNothing) {
  view = cluster_of(2);
  run(view, "old", 1, 1);
  look();
  EXPECT_EQ(advise(of_cpus(16)).host, "h0");
  EXPECT_EQ(reserve("a", of_cpus(16)), "h0");
  EXPECT_EQ(reserve("a", of_cpus(16)), "h0");
  EXPECT_THAT([&] { reserve("a", of_cpus(1)); }, ThrowsMessage<Blocked>(HasSubstr("different request")));
  EXPECT_THAT([&] { reserve("old", of_cpus(1)); }, ThrowsMessage<Blocked>(HasSubstr("already on h1")));
  EXPECT_EQ(reserve("b", of_cpus(16)), "");
  EXPECT_TRUE(desk.release("a"));
  EXPECT_FALSE(desk.release("a"));
  EXPECT_EQ(reserve("b", of_cpus(16)), "h0");
}

TEST_F(PlacementTest, ExpiredRoomIsHeldUntilALookThatBeganLater) {
  look();
  ASSERT_EQ(reserve("a", of_cpus(16)), "h0");
  EXPECT_EQ(reserve("b", of_cpus(1), kStart + kHour), "");
  look(kStart + kMinute - 1);
  EXPECT_EQ(advise(of_cpus(1)).host, "");
  look(kStart + kMinute + 1);
  EXPECT_EQ(advise(of_cpus(16)).host, "h0");
  EXPECT_THAT(with_reservations().vms, testing::IsEmpty());
}

TEST_F(PlacementTest, AVmThatHasAppearedCountsOnce) {
  look();
  ASSERT_EQ(reserve("web", of_cpus(8)), "h0");
  EXPECT_FALSE(with_reservations().vms.at(0).spec.migratable);
  run(view, "101", 0, 8);
  view.snapshot.vms.back().spec.display_name = "web";
  view.snapshot.vms.back().spec.state = VmState::kStopped;
  look();
  EXPECT_EQ(advise(of_cpus(9)).host, "");
  view.snapshot.vms.back().spec.state = VmState::kRunning;
  EXPECT_EQ(with_reservations().vms.size(), 1);
  look();
  EXPECT_EQ(advise(of_cpus(8)).host, "h0");
  EXPECT_EQ(reserve("web", of_cpus(8)), "h0");
  EXPECT_TRUE(desk.release("web"));
  EXPECT_EQ(advise(of_cpus(9)).host, "");
}

TEST_F(PlacementTest, APlanKeepsItsTargetsAndClosesItsHostsUntilALookShowsTheOutcome) {
  view = cluster_of(3);
  run(view, "db", 0, 12);
  view.snapshot.hosts[HostId(2)].degraded = "a fan";
  look();
  desk.expect(std::vector<NamedAction>{{.type = ActionType::kMigrate, .vm = "db", .from = "h0", .host = "h1"},
                                       {.type = ActionType::kPowerOff, .host = "h0"}});
  look();
  desk.expect({});
  EXPECT_EQ(advise(of_cpus(4)).host, "h1");
  EXPECT_EQ(advise(of_cpus(5)).reason,
            "No host can take it: 1 host has too few free cpus; 1 host is degraded; 1 host is about to be "
            "closed or switched off.");
  look();
  EXPECT_EQ(advise(of_cpus(16)).host, "h1");
}

TEST_F(PlacementTest, CandidatesTagsAndRulesNarrowTheChoice) {
  view = cluster_of(4);
  view.snapshot.hosts[HostId(2)].spec.tags = {"ssd"};
  view.snapshot.rules.push_back({.name = "pair", .type = RuleType::kTogether});
  look();
  PlacementQuestion question = of_cpus(6, {"pair"});
  question.hosts = {"h3"};
  EXPECT_EQ(reserve("first", question), "h3");
  EXPECT_EQ(reserve("second", of_cpus(6, {"pair"})), "h3");
  EXPECT_THAT(advise(of_cpus(6, {"pair"})).reason, HasSubstr("(pair)"));
  question = of_cpus(1);
  question.vm.needs = std::make_shared<VmNeeds>(VmNeeds{.tags = {"ssd"}});
  EXPECT_EQ(advise(question).host, "h2");
  question.hosts = {"h0"};
  EXPECT_THAT(advise(question).reason, HasSubstr("1 host lacks a required tag (ssd)."));
  question.hosts = {"h9"};
  EXPECT_THAT([&] { advise(question); }, refuses("no host \"h9\""));
  EXPECT_THAT([&] { advise(of_cpus(1, {"other"})); }, refuses("no rule \"other\""));
}

TEST_F(PlacementTest, TheRoomForAFailureIsKeptUnlessAskedForInSmallAndLargeClusters) {
  for (const std::size_t hosts : {3, 70}) {
    view = cluster_of(hosts, 1);
    look(kStart + kHour);
    std::size_t granted = 0;
    for (; !reserve("v" + std::to_string(granted), of_cpus(4)).empty(); ++granted) {
      if (granted % 5 == 0) look();
    }
    EXPECT_EQ(granted, 4 * (hosts - 1));
    Fleet fleet(with_reservations());
    EXPECT_FALSE(Failover(fleet).first_fatal(1));
    PlacementQuestion question = of_cpus(4);
    EXPECT_THAT(advise(question).reason, HasSubstr("room for host failures"));
    question.use_spare = true;
    EXPECT_FALSE(advise(question).keeps_spare);
  }
}

TEST_F(PlacementTest, ASuccessorWaitsOutWhatWasPromisedAndItsForerunnerCanPromiseNoLonger) {
  look();
  ASSERT_EQ(reserve("a", of_cpus(1)), "h0");
  desk.set_owned(false);
  EXPECT_THROW(advise(of_cpus(1)), DeskClosed);
  desk.set_owned(true);
  EXPECT_EQ(advise(of_cpus(15)).host, "h0");

  PlacementDesk successor;
  successor.set_owned(true);
  const auto ask = [&] { return successor.advise(of_cpus(16), records, "lab").host; };
  successor.refresh(std::make_shared<ClusterView>(view), kStart + kMinute);
  EXPECT_THAT(ask, ThrowsMessage<DeskClosed>(HasSubstr("before a restart")));
  EXPECT_NE(records.use([&](Database& database) { return successor.reason_to_wait(database, "lab"); }), "");
  EXPECT_THROW(reserve("b", of_cpus(1), kStart + kMinute), DeskClosed);
  successor.refresh(std::make_shared<ClusterView>(view), kStart + 2 * kMinute);
  EXPECT_EQ(ask(), "h0");
}

TEST_F(PlacementTest, NothingIsReservedThatTheRecordsCouldNotNote) {
  look();
  ASSERT_EQ(advise(of_cpus(16)).host, "h0");
  records.use([](Database& database) { database.run("DROP TABLE notices"); });
  EXPECT_THROW(reserve("a", of_cpus(16)), StorageError);
  EXPECT_THAT(with_reservations().vms, testing::IsEmpty());
}

}  // namespace
}  // namespace berth::serve
