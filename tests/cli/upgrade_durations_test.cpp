#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "simulate/generate/draws.h"
#include "simulate/upgrade/replay.h"
#include "support/run_berth.h"
#include "support/temp_dir.h"

namespace berth {
namespace {

using testing::HasSubstr;

// Ten hosts of a rack run each day. Model b takes three times as long, and large disks twice.
class MadeUpRuns {
 public:
  explicit MadeUpRuns(double rack_deviation = 0) : rack_deviation_(rack_deviation) {}

  NamedFeatures features() const {
    return {{"model", run_ % 2 == 0 ? "a" : "b"},
            {"rack", std::to_string(run_ / 10 % 4)},
            {"version", "2.1"},
            {"disk_tb", run_ % 3 == 0 ? "16" : "2"}};
  }

  Millis draw() {
    Random day = Random(1, "days").for_item(run_ / 10);
    const double seconds = 600 * (run_ % 2 == 0 ? 1 : 3) * (run_ % 3 == 0 ? 2 : 1);
    ++run_;
    return from_seconds(seconds * std::exp(0.2 * normal(random_) + rack_deviation_ * normal(day)));
  }

  DurationHistory history(int runs) {
    DurationHistory history;
    while (run_ < runs) {
      const NamedFeatures own = features();
      const Millis start = run_ / 10 * kDay;
      history.add(start, "bios", draw(), own);
    }
    return history;
  }

  double coverage(const DurationModel& model) {
    int covered = 0;
    for (int trial = 0; trial < 2000; ++trial) {
      const Millis bound = model.estimate("bios", features(), kHour).bound_ms;
      covered += draw() <= bound ? 1 : 0;
    }
    return covered / 2000.0;
  }

 private:
  double rack_deviation_;
  Random random_{1, "runs"};
  int run_ = 0;
};

DurationModel learn(const DurationHistory& history, Millis now = kNever) {
  return learn_durations(history, {.judge = false}, now);
}

TEST(Durations, BoundsCoverLaterRunsAndAgreeWithTheSpread) {
  MadeUpRuns runs;
  const DurationModel model = learn(runs.history(1500));
  EXPECT_NEAR(runs.coverage(model), 0.965, 0.02);
  const auto estimate = model.estimate("bios", {{"model", "b"}, {"version", "2.1"}, {"disk_tb", "2"}}, kHour);
  EXPECT_NEAR(to_seconds(estimate.typical_ms), 1800, 180);
  EXPECT_NEAR(to_seconds(estimate.bound_ms), 2600, 400);
  const std::vector<float>& ratios = estimate.spread->ratios;
  EXPECT_TRUE(std::ranges::is_sorted(ratios));
  EXPECT_NEAR(ratios[ratios.size() * 95 / 100], ratio(estimate.bound_ms, estimate.typical_ms), 0.001);
  EXPECT_GT(ratios.back(), ratios[ratios.size() * 95 / 100]);
  EXPECT_EQ(estimate.caveat, "");
}

TEST(Durations, WhatIsUnknownGetsMoreTimeAndSaysWhy) {
  const DurationModel model = learn(MadeUpRuns().history(600));
  const auto estimate = [&](const char* version, const char* disk) {
    return model.estimate("bios", {{"model", "a"}, {"version", version}, {"disk_tb", disk}}, kHour);
  };
  EXPECT_GT(ratio(estimate("2.10", "2").bound_ms, estimate("2.1", "2").bound_ms), 1.2);
  EXPECT_EQ(estimate("2.10", "2").caveat, "version 2.10 has no history");
  EXPECT_EQ(estimate("2.1", "").bound_ms, estimate("2.1", "16").bound_ms);
  EXPECT_EQ(estimate("2.1", "").caveat, "no number is given for disk_tb");
  EXPECT_EQ(model.estimate("nic", {}, 2 * kHour).bound_ms, 2 * kHour);
}

TEST(Durations, AShortHistoryIsTreatedWithCaution) {
  const DurationEstimate few = learn(MadeUpRuns().history(3)).estimate("bios", {}, 5 * kHour);
  EXPECT_EQ(few.bound_ms, 5 * kHour);
  EXPECT_THAT(few.caveat, HasSubstr("only 3 runs"));
  EXPECT_GT(learn(MadeUpRuns().history(3)).estimate("bios", {}, kMinute).bound_ms, 30 * kMinute);
  for (const int count : {5, 12, 30, 150}) {
    MadeUpRuns runs;
    EXPECT_GE(runs.coverage(learn(runs.history(count))), 0.94) << count;
  }
}

TEST(Durations, TheRacksShareComesFromTheHistory) {
  EXPECT_LT(learn(MadeUpRuns(0).history(1000)).summaries()[0].rack_share, 0.15);
  EXPECT_NEAR(learn(MadeUpRuns(0.2).history(1000)).summaries()[0].rack_share, 0.5, 0.2);
}

TEST(Durations, RunsThatHaveNotEndedTeachNothing) {
  DurationHistory longer = MadeUpRuns().history(400);
  longer.add(29 * kDay, "bios", 5 * kDay, {});
  const auto bound = [](const DurationModel& model) { return model.estimate("bios", {}, kHour).bound_ms; };
  EXPECT_EQ(bound(learn(longer, 30 * kDay)), bound(learn(MadeUpRuns().history(300))));
}

TEST(UpgradePredict, EchoesRequestsAsTextAndNamesFallbacks) {
  const TempDir dir;
  const CliResult result = run_berth(
      {"upgrade", "predict", "--worst-case", "2h", "--history",
       dir.write("history.csv", "Start;Type;Duration (s)\n2026-01-01;bios;600\n2026-01-02;bios;\n"),
       dir.write("requests.csv", "start,type,note,predicted_s\n-5,nic,=1+1,9\n6,bios,\"a,b\",9\n")});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(result.out, "start,type,note,predicted_s\n-5,nic,'=1+1,7200\n6,bios,\"a,b\",7200\n");
  EXPECT_THAT(result.err, HasSubstr("history.csv:3: left out 1 row without a duration"));
  EXPECT_THAT(result.err, HasSubstr("nic (1 request): it has no history"));
}

TEST(UpgradePredict, NamesTheCellOfABadDuration) {
  const TempDir dir;
  const CliResult result =
      run_berth({"upgrade", "predict", "--history", dir.write("h.csv", "start,type,duration_s\n1,bios,-4\n"),
                 dir.write("r.csv", "type\nbios\n")});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("h.csv:2: duration_s: -4 is negative"));
}

UpgradeWorld small_world() {
  UpgradeWorld world = generate_upgrade_world({.hosts = 12, .weeks = 3});
  world.windows.resize(16);
  return world;
}

TEST(UpgradeReplay, TheFutureChangesNoEarlierDecision) {
  constexpr std::size_t kChanged = 7;
  const UpgradeWorld world = small_world();
  const Millis from = world.windows[kChanged].begin;
  UpgradeWorld other = world;
  other.true_duration = [&](const FirmwareJob& job, Millis start) {
    return world.true_duration(job, start) * (start >= from ? 2 : 1);
  };
  std::erase_if(other.releases, [from](const FirmwareRelease& release) { return release.time > from; });
  std::erase_if(other.vms, [from](const WorkloadVm& vm) { return vm.start > from; });
  for (WorkloadVm& vm : other.vms) vm.end += vm.end > from ? 40 * kDay : 0;

  const UpgradePolicy policy = upgrade_policy(DurationMethod::kBerth, 0.95);
  const UpgradeReplay first = replay_upgrades(world, policy);
  const UpgradeReplay second = replay_upgrades(other, policy);
  for (std::size_t window = 0; window <= kChanged; ++window) {
    EXPECT_FALSE(first.windows[window].decisions.empty());
    EXPECT_EQ(first.windows[window].decisions, second.windows[window].decisions) << window;
  }
  EXPECT_NE(first.in_all, second.in_all);
}

TEST(UpgradeReplay, AnOverrunIsCancelledAndKeepsItsHostInRepair) {
  UpgradeWorld world = small_world();
  world.true_duration = [](const FirmwareJob&, Millis) { return 5 * kHour; };
  const UpgradeReplay replay = replay_upgrades(world, upgrade_policy(DurationMethod::kMean, 0.95));
  const UpgradeCounts& first = replay.windows[0].counts;
  EXPECT_GT(first.scheduled, 1);
  EXPECT_EQ(first.cancelled(), first.scheduled);
  EXPECT_EQ(first.run, 1);
  EXPECT_EQ(first.repairs, 1);
  EXPECT_EQ(replay.windows[1].counts.scheduled, 0);
  EXPECT_GT(replay.windows[2].counts.scheduled, 0);
}

TEST(UpgradeReplay, WritesAFleetThatCanBePredicted) {
  const TempDir dir;
  const std::vector<std::string> replay{"upgrade", "replay",   "--hosts", "12",      "--weeks",
                                        "1",       "--policy", "mean",    "--write", dir.path()};
  EXPECT_THAT(run_berth(replay).out, HasSubstr("Synthetic fleet"));
  EXPECT_THAT(run_berth(replay).err, HasSubstr("--force"));
  const CliResult predicted =
      run_berth({"upgrade", "predict", "--json", "--history", dir / "history.csv", dir / "pending.csv"});
  EXPECT_EQ(predicted.status, 0) << predicted.err;
  EXPECT_THAT(predicted.out, HasSubstr("\"model\": \"log-normal\""));
}

}  // namespace
}  // namespace berth
