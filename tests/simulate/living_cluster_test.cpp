#include "simulate/living/living_cluster.h"

#include <gmock/gmock.h>

#include <atomic>
#include <thread>

#include "simulate/generate/sampled_trace.h"

namespace berth {
namespace {

class LivingClusterTest : public testing::Test {
 protected:
  static constexpr std::size_t kHosts = 12;

  LivingCluster make(std::uint64_t seed) {
    return {{.hosts = kHosts, .start = kFirstMonday, .seed = seed}, [this] { return now.load(); }};
  }

  static Snapshot look_at(LivingCluster& which) {
    std::vector<std::string> warnings;
    return which.snapshot(Inventory::Look::kQuick, warnings);
  }
  Snapshot look() { return look_at(cluster); }

  static std::string text_of(const Snapshot& snapshot) {
    std::string text;
    for (const SnapshotVm& vm : snapshot.vms)
      text += testing::PrintToString(std::tuple(vm.spec.label(), vm.host.index(), vm.cpu_used.value_or(-1)));
    return text;
  }

  std::atomic<Millis> now = kFirstMonday;
  LivingCluster cluster = make(1);
};

TEST_F(LivingClusterTest, ItsLifeDependsOnTheSeedAndNotOnWhenItIsAsked) {
  LivingCluster twin = make(1);
  LivingCluster other = make(2);
  for (int looks = 0; looks < 100; ++looks) {
    now += 97 * kMinute + 7;
    look();
  }
  EXPECT_EQ(text_of(look()), text_of(look_at(twin)));
  EXPECT_NE(text_of(look()), text_of(look_at(other)));
}

TEST_F(LivingClusterTest, ItStaysAtAboutTenVmsAHostAndForgetsOldDeletions) {
  for (int week = 0; week < 12; ++week) {
    now += 7 * kDay;
    const Snapshot snapshot = look();
    EXPECT_NEAR(ratio(snapshot.vms.size(), kHosts), 10, 3);
    const Fleet fleet(snapshot);
    for (const HostId host : fleet.hosts()) EXPECT_TRUE(fleet.free(host).covers({}));
    EXPECT_EQ(fleet.spec(snapshot.rules.front().vms.back()).display_name, "postgres-3");
  }
  EXPECT_EQ(cluster.tally().turned_away, 0);
  const Deletions deletions = cluster.deletions(0);
  EXPECT_GT(deletions.vms.size(), 1000);
  EXPECT_GE(deletions.vms.front().deleted, now - Population::kKeptMs);
  EXPECT_GE(deletions.vms.front().deleted, deletions.complete_from);
}

TEST_F(LivingClusterTest, NewVmsAvoidAClosedHost) {
  cluster.hold_off_mishaps_until(kNever);
  cluster.close("host-03");
  now += 2 * kDay + 12 * kHour;
  std::set<HostId> chosen;
  for (const SnapshotVm& vm : look().vms) {
    if (vm.created > kFirstMonday) chosen.insert(vm.host);
  }
  EXPECT_GT(chosen.size(), kHosts / 2);
  EXPECT_FALSE(chosen.contains(HostId(2)));
  EXPECT_EQ(look().hosts[HostId(2)].state, HostState::kMaintenance);
}

TEST_F(LivingClusterTest, AMigrationTakesTimeAndItsOutcomeIsRemembered) {
  cluster.hold_off_mishaps_until(kNever);
  const Move move{.vm = "1001", .from = "host-01", .to = "host-02", .asked_at = now};
  cluster.start(move);
  now += kSecond;
  EXPECT_EQ(cluster.poll(move).stage, MoveStatus::Stage::kUnderWay);
  now += 5 * kDay;
  EXPECT_EQ(cluster.poll(move).stage, MoveStatus::Stage::kArrived);
}

TEST_F(LivingClusterTest, ItsHistoryFollowsTheWeekAndEndsNow) {
  cluster.hold_off_mishaps_until(kNever);
  now += 7 * kDay;
  const Snapshot snapshot = look();
  const auto history = cluster.load(snapshot, kFirstMonday, now + kDay, kHour);
  std::map<Millis, MilliCpus> finance;
  for (const SnapshotVm& vm : snapshot.vms) {
    if (vm.tenant != "finance") continue;
    for (const LoadSample& sample : history.at(vm.spec.name))
      finance[sample.time - kFirstMonday] += sample.use.cpu.value_or(0);
  }
  EXPECT_GT(finance.at(11 * kHour), 3 * finance.at(3 * kHour));
  EXPECT_GT(finance.at(11 * kHour), 3 * finance.at(5 * kDay + 11 * kHour));
  EXPECT_EQ(finance.rbegin()->first, 7 * kDay);
}

TEST_F(LivingClusterTest, AFailedHostsVmsRestartElsewhereAndItComesBack) {
  cluster.hold_off_mishaps_until(kNever);
  ASSERT_TRUE(cluster.cause(Mishap::kFailedHost));
  const auto stranded = [this] {
    const Snapshot snapshot = look();
    return std::ranges::count_if(snapshot.vms,
                                 [&](const SnapshotVm& vm) { return !is_up(snapshot.hosts[vm.host].state); });
  };
  EXPECT_GT(stranded(), 0);
  now += 5 * kMinute;
  EXPECT_EQ(stranded(), 0);
  EXPECT_EQ(Fleet(look()).rules().total_breach(false), 0);
  now += kDay;
  for (const SnapshotHost& host : look().hosts) EXPECT_EQ(host.state, HostState::kOn);
}

TEST_F(LivingClusterTest, OtherMishapsShowInASnapshot) {
  for (const Mishap mishap : {Mishap::kHotHost, Mishap::kBrokenRule, Mishap::kDegradedHost})
    ASSERT_TRUE(cluster.cause(mishap));
  const Snapshot snapshot = look();
  const Fleet fleet(snapshot);
  int hot = 0;
  int degraded = 0;
  for (const HostId host : fleet.hosts()) {
    hot += ratio(fleet.use().least_cpu(host), fleet.spec(host).size.cpus) > 0.85 ? 1 : 0;
    degraded += snapshot.hosts[host].degraded.empty() ? 0 : 1;
  }
  EXPECT_EQ(hot, 1);
  EXPECT_EQ(degraded, 1);
  EXPECT_EQ(fleet.rules().total_breach(false), 1);
}

TEST_F(LivingClusterTest, ThreadsMayShareIt) {
  const auto watch = [this] {
    for (int looks = 0; looks < 100; ++looks) {
      now += kHour;
      look();
    }
  };
  std::thread other(watch);
  watch();
  other.join();
  LivingCluster twin = make(1);
  EXPECT_EQ(text_of(look()), text_of(look_at(twin)));
}

}  // namespace
}  // namespace berth
