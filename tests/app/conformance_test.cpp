// What the executor relies on, of every platform. It runs on the simulator, or on the cluster that
// BERTH_CONFORMANCE_CONFIG names, which needs two open hosts and a running VM that can migrate.
// That VM is also shut down and started again.
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>

#include "app/live_cluster.h"
#include "fleet/fit.h"
#include "io/clock.h"
#include "simulate/simulated_cluster.h"
#include "support/small_fleet.h"

namespace berth {
namespace {

using Stage = MoveStatus::Stage;

class Conformance : public testing::Test {
 protected:
  void SetUp() override {
    if (config == nullptr) {
      Snapshot start;
      for (const HostSpec& host : like_hosts(3)) start.hosts.add({.spec = host});
      start.vms.add({.spec = {.name = "v0", .size = size_of(2, 8)}, .host = HostId(0)});
      simulated = std::make_shared<SimulatedCluster>(start);
    }
    cluster = connect();
  }

  // As a new process would.
  Cluster connect() const { return simulated ? simulated->parts() : open_cluster(config).cluster; }
  Millis now() const { return simulated ? simulated->now() : wall_clock(); }
  void wait(Millis duration) const { simulated ? simulated->advance(duration) : sleep_for(duration); }

  Snapshot look(Inventory::Look depth = Inventory::Look::kQuick) const {
    std::vector<std::string> warnings;
    return cluster.inventory->snapshot(depth, warnings);
  }

  std::vector<std::string> hosts_of(const std::string& vm) const {
    const Snapshot snapshot = look();
    std::vector<std::string> hosts;
    for (const SnapshotVm& each : snapshot.vms) {
      if (each.spec.name == vm) hosts.push_back(snapshot.hosts[each.host].spec.name);
    }
    return hosts;
  }

  Move possible_move() const {
    wait(1);
    const Fleet fleet(look());
    for (const VmId vm : fleet.vms()) {
      if (fleet.spec(vm).state != VmState::kRunning || !free_to_move(fleet, vm) ||
          !fleet.rules().of(vm).empty())
        continue;
      const HostId home = fleet.host_of(vm);
      for (const HostId host : fleet.hosts()) {
        if (host != home && fleet.state(home) == HostState::kOn && fits(fleet, vm, host))
          return {.vm = fleet.spec(vm).name,
                  .from = fleet.spec(home).name,
                  .to = fleet.spec(host).name,
                  .asked_at = now()};
      }
    }
    throw std::runtime_error("the cluster has no VM that could move");
  }

  MoveStatus outcome_of(const Move& move) const {
    const Millis deadline = now() + 3 * kMinute;
    MoveStatus status = cluster.migrations->poll(move);
    for (; status.stage == Stage::kUnderWay && now() < deadline; status = cluster.migrations->poll(move)) {
      EXPECT_THAT(status.progress.value_or(0), testing::AllOf(testing::Ge(0), testing::Le(1)));
      wait(kSecond / 5);
    }
    return status;
  }

  void expect_arrival(const Move& move) const {
    const MoveStatus status = outcome_of(move);
    ASSERT_EQ(status.stage, Stage::kArrived) << status.detail;
    EXPECT_EQ(status.host, move.to);
    EXPECT_THAT(hosts_of(move.vm), testing::ElementsAre(move.to));
    EXPECT_EQ(cluster.migrations->poll(move).stage, Stage::kArrived) << "the answer must not change";
  }

  Move way_back(const Move& move) const {
    wait(1);
    return {.vm = move.vm, .from = move.to, .to = move.from, .asked_at = now()};
  }

  template <typename Condition>
  bool comes_true(const Condition& holds) const {
    for (const Millis deadline = now() + 3 * kMinute; now() < deadline; wait(kSecond / 5)) {
      if (holds()) return true;
    }
    return false;
  }

  bool is_seen(const std::string& vm, const std::string& host, VmState state) const {
    const Snapshot snapshot = look();
    return std::ranges::any_of(snapshot.vms, [&](const SnapshotVm& each) {
      return each.spec.name == vm && snapshot.hosts[each.host].spec.name == host &&
             each.spec.state == state && !each.moving && each.spec.migratable;
    });
  }

  template <typename Call>
  static void expect_refusal(const Call& call) {
    EXPECT_THAT(call, testing::Throws<RemoteError>(
                          testing::Property(&RemoteError::kind, RemoteError::Kind::kRefused)));
  }

  const char* config = secure_getenv("BERTH_CONFORMANCE_CONFIG");
  std::shared_ptr<SimulatedCluster> simulated;
  Cluster cluster;
};

TEST_F(Conformance, BothLooksListTheSameHostsAndVmsOnceEachAndInOrder) {
  const auto names_in = [](const auto& entries) {
    std::vector<std::string> names;
    for (const auto& entry : entries) names.push_back(entry.spec.name);
    EXPECT_EQ(std::set(names.begin(), names.end()).size(), names.size());
    return names;
  };
  const Snapshot quick = look();
  const Snapshot thorough = look(Inventory::Look::kThorough);
  EXPECT_EQ(names_in(quick.hosts), names_in(thorough.hosts));
  EXPECT_EQ(names_in(quick.vms), names_in(thorough.vms));
  for (const SnapshotHost& host : thorough.hosts) {
    EXPECT_TRUE(!is_up(host.state) || (host.spec.size.cpus > 0 && host.spec.size.memory > 0))
        << host.spec.name;
  }
  for (const SnapshotVm& vm : thorough.vms) {
    EXPECT_LT(vm.host.index(), thorough.hosts.size());
    EXPECT_GE(vm.cpu_used.value_or(0), 0);
  }
}

TEST_F(Conformance, ItsDiagnosisSaysSomethingAboutEachSubject) {
  const std::vector<Diagnosis> diagnoses = cluster.inventory->diagnose();
  EXPECT_FALSE(diagnoses.empty());
  for (const Diagnosis& diagnosis : diagnoses)
    EXPECT_FALSE(diagnosis.subject.empty() || diagnosis.finding.empty());
}

TEST_F(Conformance, AMoveThatWasNeverAskedForIsNeverTakenForDone) {
  const Move move = possible_move();
  EXPECT_THAT(outcome_of(move).stage, testing::AnyOf(Stage::kNeverStarted, Stage::kFailed));
  EXPECT_THAT(hosts_of(move.vm), testing::ElementsAre(move.from));
}

TEST_F(Conformance, AMoveIsFollowedToItsEndWithOrWithoutItsHandle) {
  Move there = possible_move();
  there.handle = cluster.migrations->start(there);
  ASSERT_NO_FATAL_FAILURE(expect_arrival(there));

  const Move back = way_back(there);
  const Cluster starter = std::exchange(cluster, connect());
  starter.migrations->start(back);
  expect_arrival(back);
}

TEST_F(Conformance, AnAbortedMoveLeavesTheVmWhereThePlatformSays) {
  Move move = possible_move();
  move.handle = cluster.migrations->start(move);
  cluster.migrations->abort(move);
  const Stage stage = outcome_of(move).stage;
  ASSERT_NE(stage, Stage::kUnderWay);
  EXPECT_THAT(hosts_of(move.vm), testing::ElementsAre(stage == Stage::kArrived ? move.to : move.from));
  if (stage != Stage::kArrived) return;
  Move back = way_back(move);
  back.handle = cluster.migrations->start(back);
  expect_arrival(back);
}

TEST_F(Conformance, AMoveToAHostThatDoesNotExistIsRefusedAndChangesNothing) {
  Move move = possible_move();
  move.to = "no-such-host";
  try {
    move.handle = cluster.migrations->start(move);
    EXPECT_THAT(outcome_of(move).stage, testing::AnyOf(Stage::kRefused, Stage::kFailed));
  } catch (const RemoteError& error) {
    EXPECT_TRUE(error.did_nothing()) << error.what();
  }
  EXPECT_THAT(hosts_of(move.vm), testing::ElementsAre(move.from));
}

TEST_F(Conformance, OnlyAStoppedVmMovesColdAndOnlyItsOwnHostStopsIt) {
  const Move move = possible_move();
  expect_refusal([&] { cluster.guests->move_stopped(move.vm, move.from, move.to); });
  expect_refusal([&] { cluster.guests->stop(move.vm, move.to); });
  cluster.guests->check(move.vm, move.from, move.to);
  expect_refusal([&] { cluster.guests->check(move.vm, move.to, ""); });
  cluster.guests->start(move.vm, move.from);
  EXPECT_TRUE(is_seen(move.vm, move.from, VmState::kRunning));
}

TEST_F(Conformance, AVmIsStoppedMovedColdAndStartedByCallsThatAnyProcessMayRepeat) {
  const Move move = possible_move();
  for (int time = 0; time < 2; ++time) cluster.guests->stop(move.vm, move.from);
  ASSERT_TRUE(comes_true([&] { return is_seen(move.vm, move.from, VmState::kStopped); }));
  cluster.guests->stop(move.vm, move.from);
  for (const std::string& nowhere : {std::string("no-such-host"), move.from})
    expect_refusal(
        [&] { comes_true([&] { return cluster.guests->move_stopped(move.vm, move.from, nowhere); }); });

  ASSERT_TRUE(comes_true([&] { return connect().guests->move_stopped(move.vm, move.from, move.to); }));
  EXPECT_TRUE(cluster.guests->move_stopped(move.vm, move.from, move.to)) << "the answer must not change";
  EXPECT_TRUE(is_seen(move.vm, move.to, VmState::kStopped));
  expect_refusal([&] { cluster.guests->start(move.vm, move.from); });

  for (int time = 0; time < 2; ++time) cluster.guests->start(move.vm, move.to);
  ASSERT_TRUE(comes_true([&] { return is_seen(move.vm, move.to, VmState::kRunning); }));
  Move back = way_back(move);
  back.handle = cluster.migrations->start(back);
  expect_arrival(back);
}

TEST_F(Conformance, ClosingAndOpeningAHostMayBeRepeated) {
  if (!cluster.maintenance) GTEST_SKIP() << "the platform has no way to close a host";
  const std::string host = possible_move().to;
  const auto state = [&] {
    const Snapshot snapshot = look();
    return std::ranges::find(snapshot.hosts, host, [](const SnapshotHost& each) { return each.spec.name; })
        ->state;
  };
  for (int time = 0; time < 2; ++time) cluster.maintenance->close(host);
  EXPECT_EQ(state(), HostState::kMaintenance);
  for (int time = 0; time < 2; ++time) cluster.maintenance->open(host);
  EXPECT_EQ(state(), HostState::kOn);
}

}  // namespace
}  // namespace berth
