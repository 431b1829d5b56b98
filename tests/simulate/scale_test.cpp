#include <gmock/gmock.h>

#include "formats/scale_model_file.h"
#include "predict/made_up_load.h"
#include "simulate/scale_replay.h"
#include "support/input_errors.h"
#include "support/temp_dir.h"

namespace berth {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::Ge;
using testing::HasSubstr;
using testing::Le;

constexpr std::size_t kLearnedRows = 96;

ScaleSettings settings_for(Millis step_ms, double capacity) {
  return {.metrics = {{.name = "requests", .capacity = capacity}}, .step_ms = step_ms};
}

// Follows every decision at once.
struct Service {
  Service(const std::string& policy, const ScaleSettings& settings)
      : scaler(policy, settings), step_ms(settings.step_ms) {}

  ScaleDecision see(std::vector<MetricSample> samples) {
    seen.samples = std::move(samples);
    ScaleDecision decision = scaler.decide(seen);
    seen.time += step_ms;
    seen.ready = seen.replicas = decision.replicas;
    return decision;
  }

  ScaleDecision load(double value) { return see({{value, SampleState::kFresh}}); }

  std::vector<int> counts(const std::vector<double>& loads) {
    std::vector<int> found;
    for (const double value : loads) found.push_back(load(value).replicas);
    return found;
  }

  void learn(const Series& history) {
    scaler.remember(history);
    if (const auto job = scaler.training_job()) scaler.adopt(train_scale_model(*job));
    seen.time = history.time_of(history.rows());
  }

  Scaler scaler;
  Millis step_ms;
  ServiceObservation seen{.replicas = 10, .ready = 10};
};

class EveryScalePolicy : public testing::TestWithParam<std::string> {
 protected:
  // About 50 of load, at 5 a replica.
  static Service trained(const ScaleSettings& settings = settings_for(kHour, 5)) {
    Service service(GetParam(), settings);
    service.learn(noisy_days(kLearnedRows));
    return service;
  }
};

INSTANTIATE_TEST_SUITE_P(Policies, EveryScalePolicy, testing::Values("hpa", "starix", "berth"),
                         [](const auto& test) { return test.param; });

TEST_P(EveryScalePolicy, LaterRowsChangeNoEarlierDecision) {
  constexpr std::size_t kChanged = 110;
  Series series = noisy_days(130);
  series.metrics.push_back(series.metrics[0]);
  Series altered = first_rows(series, 125);
  for (std::vector<double>& values : altered.metrics) std::fill(values.begin() + kChanged, values.end(), 900);
  ScaleSettings settings = settings_for(kHour, 2);
  settings.metrics.push_back({.name = "upstream", .outside = true});

  const ScaleRun plain = replay_scaling(GetParam(), settings, series, 70);
  const ScaleRun other = replay_scaling(GetParam(), settings, altered, 70);
  EXPECT_EQ(std::ranges::mismatch(plain.replicas, other.replicas).in1 - plain.replicas.begin(),
            kChanged - 70);
  EXPECT_THAT(std::span(plain.forecasts).first(40),
              testing::Pointwise(testing::NanSensitiveDoubleEq(), std::span(other.forecasts).first(40)));
  EXPECT_EQ(plain.reactive_rows, GetParam() == "hpa" ? 60 : 0);
}

TEST_P(EveryScalePolicy, UnusableMetricsNeverScaleDown) {
  ScaleSettings settings = settings_for(kHour, 5);
  settings.max_replicas = 30;
  Service service = trained(settings);
  service.seen.ready = service.seen.replicas = 40;
  for (const auto& [sample, cause] :
       {std::pair{MetricSample{0, SampleState::kMissing}, "requests is missing"},
        {{1, SampleState::kStale}, "requests is stale"},
        {{kGap, SampleState::kFresh}, "not a usable number"},
        {{HUGE_VAL, SampleState::kFresh}, "not a usable number"},
        {{-1, SampleState::kFresh}, "not a usable number"}}) {
    const ScaleDecision decision = service.see({sample});
    EXPECT_EQ(decision.replicas, 40);
    EXPECT_EQ(decision.mode, ScaleMode::kHolding);
    EXPECT_THAT(decision.reason, HasSubstr(cause));
  }
  service.seen.ready = 0;
  EXPECT_EQ(service.load(0).replicas, 40);
  EXPECT_LT(service.load(50).replicas, 30);
}

TEST_P(EveryScalePolicy, APartialSampleLetsTheCountRiseButNotFall) {
  ScaleSettings settings = settings_for(kHour, 5);
  settings.stabilization_ms = 0;
  Service service = trained(settings);
  const int before = service.load(50).replicas;
  for (int hour = 0; hour < 12; ++hour) EXPECT_GE(service.see({{1, SampleState::kPartial}}).replicas, before);
  EXPECT_GE(service.see({{400, SampleState::kPartial}}).replicas, 80);
}

TEST_P(EveryScalePolicy, KeepsACountThatSomeoneElseSetForTheStabilizationWindow) {
  ScaleSettings settings = settings_for(kHour, 5);
  settings.stabilization_ms = 3 * kHour;
  for (const bool restarts : {false, true}) {
    Service service = trained(settings);
    service.load(50);
    if (restarts) service.scaler.restore(service.scaler.save());
    service.seen.ready = service.seen.replicas = 90;
    EXPECT_THAT(service.counts({50, 50, 50, 50}), ElementsAre(90, 90, 90, Le(20)));
  }
}

TEST_P(EveryScalePolicy, OneWildSampleInTheHistoryDoesNotInflateTheCount) {
  Series history = noisy_days(520);
  history.metrics[0][100] = 1e9;
  Service service(GetParam(), settings_for(kHour, 5));
  service.learn(history);
  EXPECT_LE(service.load(daily_wave(520)).replicas, 14);
}

TEST_P(EveryScalePolicy, CatchesABurstThatNoForecastSaw) {
  Service service = trained();
  EXPECT_LE(service.load(50).replicas, 20);
  EXPECT_GE(service.load(400).replicas, 80);
}

TEST_P(EveryScalePolicy, ASaturatedSampleIsOnlyALowerBound) {
  Service service = trained();
  EXPECT_EQ(service.load(50).replicas, service.seen.ready);
  const int before = service.seen.ready;
  EXPECT_GT(service.see({{5.0 * before, SampleState::kSaturated}}).replicas, before * 1.3);
  const int after = service.seen.ready;
  EXPECT_GE(service.see({{1, SampleState::kSaturated}}).replicas, after);
}

TEST_P(EveryScalePolicy, SpikesInARolloutNeitherScaleUpNorAreRemembered) {
  Service service(GetParam(), settings_for(kMinute, 10));
  service.seen.rolling_out = true;
  EXPECT_THAT(service.counts(std::vector(10, 500.0)), Each(10));
  service.seen.rolling_out = false;
  EXPECT_THAT(service.load(500).reason, HasSubstr("rollout has only just ended"));
  EXPECT_THAT(service.counts({500, 500, 70}), Each(10));
  EXPECT_THAT(service.load(70).reason, GetParam() == "hpa" ? HasSubstr("70%") : HasSubstr("(2m of 1d)"));
}

TEST_P(EveryScalePolicy, AStuckRolloutLetsTheCountRiseButNotFall) {
  Service service(GetParam(), settings_for(kMinute, 10));
  service.seen.rolling_out = true;
  EXPECT_THAT(service.counts(std::vector(30, 7.0)), Each(10));
  EXPECT_EQ(service.load(140).replicas, 20);
}

TEST_P(EveryScalePolicy, KeepsToItsBoundsAndRates) {
  ScaleSettings settings = settings_for(kMinute, 10);
  settings.min_replicas = 3;
  settings.max_replicas = 18;
  settings.rise = {.replicas = 3, .period_ms = 2 * kMinute};
  settings.fall = {.replicas = 1, .share = 0.5};
  settings.stabilization_ms = 0;
  Service service(GetParam(), settings);
  EXPECT_THAT(service.counts({999, 999, 999, 999, 999, 0, 0, 0, 0}),
              ElementsAre(13, 13, 16, 16, 18, 9, 4, 3, 3));
}

TEST_P(EveryScalePolicy, LeavesAServiceAtZeroAlone) {
  Service service(GetParam(), settings_for(kMinute, 10));
  service.seen.ready = service.seen.replicas = 0;
  EXPECT_EQ(service.load(500).replicas, 0);
}

TEST_P(EveryScalePolicy, TheMostDemandingMetricDecidesAndAMissingOneBlocksOnlyFalls) {
  ScaleSettings settings = settings_for(kHour, 50);
  settings.metrics.push_back({.name = "cpu", .capacity = 2});
  Series history = noisy_days(kLearnedRows);
  history.metrics.push_back(history.metrics[0]);
  Service service(GetParam(), settings);
  service.learn(history);
  service.seen.ready = service.seen.replicas = 22;
  const MetricSample usual{50, SampleState::kFresh};
  const ScaleDecision decision = service.see({usual, usual});
  EXPECT_THAT(decision.replicas, AllOf(Ge(25), Le(40)));
  EXPECT_EQ(service.see({usual, {}}).replicas, decision.replicas);
  EXPECT_GT(service.see({{50, SampleState::kSaturated}, {}}).replicas, decision.replicas);
  EXPECT_GE(service.see({{5000, SampleState::kFresh}, {}}).replicas, 100);
}

TEST_P(EveryScalePolicy, GoesOnIdenticallyFromItsFile) {
  const Series series = noisy_days(kLearnedRows + 30);
  const std::vector<double>& loads = series.metrics[0];
  Service original = trained();
  original.counts({loads.begin() + kLearnedRows, loads.end() - 20});
  const TempDir dir;
  write_scale_model(dir / "model.json", original.scaler.save());

  Service restored(GetParam(), settings_for(kHour, 5));
  restored.scaler.restore(read_scale_model(dir / "model.json"));
  restored.scaler.remember(first_rows(series, series.rows() - 20));
  restored.seen = original.seen;
  EXPECT_EQ(restored.counts({loads.end() - 20, loads.end()}),
            original.counts({loads.end() - 20, loads.end()}));
  EXPECT_EQ(restored.scaler.save().state, original.scaler.save().state);
  EXPECT_EQ(restored.scaler.save().model, original.scaler.save().model);
}

TEST_P(EveryScalePolicy, ServesAFlatOrIdleLoadWithoutFlapping) {
  for (const double load : {0.0, 47.0}) {
    const ScaleRun run =
        replay_scaling(GetParam(), settings_for(kHour, 5), hourly(std::vector(100, load)), 80);
    EXPECT_EQ(run.shortfall, 0);
    EXPECT_EQ(run.reversals, 0);
    EXPECT_LE(run.replicas.back(), load == 0 ? 1 : 14);
  }
}

TEST(ScaleModelFile, IsRefusedIfNewerDamagedOrForOtherSettings) {
  Service service("berth", settings_for(kHour, 5));
  service.learn(noisy_days(kLearnedRows));
  SavedScaler saved = service.scaler.save();
  EXPECT_THAT([&] { Scaler("starix", settings_for(kHour, 5)).restore(saved); }, refuses("another policy"));
  EXPECT_THAT([&] { Scaler("berth", settings_for(kMinute, 5)).restore(saved); }, refuses("another step"));
  saved.model.pop_back();
  EXPECT_THAT([&] { service.scaler.restore(saved); }, refuses("parameters"));
  EXPECT_EQ(service.load(50).mode, ScaleMode::kPredictive);
  const TempDir dir;
  EXPECT_THAT([&] { read_scale_model(dir.write("new.json", R"({"version": 2})")); },
              refuses("new.json", "version"));
}

TEST(Hpa, ToleratesATenthFallsAfterFiveMinutesAndAtMostDoubles) {
  Service service("hpa", settings_for(kMinute, 10));
  EXPECT_THAT(service.counts({76, 64, 78, 35, 35, 35, 35, 35}), ElementsAre(10, 10, 12, 12, 12, 12, 12, 5));
  Service quick("hpa", settings_for(15 * kSecond, 10));
  quick.seen.ready = quick.seen.replicas = 1;
  EXPECT_THAT(quick.counts({210, 210, 210, 210}), ElementsAre(5, 10, 20, 30));
}

TEST(BerthScaler, SaysWhyItIsReactiveUntilItHasAModel) {
  Service service("berth", settings_for(kHour, 5));
  const ScaleDecision first = service.load(50);
  EXPECT_EQ(first.mode, ScaleMode::kReactive);
  EXPECT_THAT(first.reason, HasSubstr("Acting reactively, with too little history"));
  EXPECT_FALSE(service.scaler.training_job());
  service.counts(noisy_days(70).metrics[0]);
  const TrainingJob job = service.scaler.training_job().value_or(TrainingJob());
  EXPECT_FALSE(service.scaler.training_job());
  EXPECT_THAT(service.load(50).reason, HasSubstr("until the model is trained"));
  service.scaler.adopt(train_scale_model(job));
  EXPECT_EQ(service.load(50).mode, ScaleMode::kPredictive);
}

TEST(BerthScaler, RisesBeforeADailyJumpThatTheHpaMisses) {
  Series series = noisy_days(24 * 14);
  for (std::size_t hour = 9; hour < series.rows(); hour += 24) series.metrics[0][hour] += 100;
  const auto counts_before = [&](const char* policy) {
    const ScaleRun run = replay_scaling(policy, settings_for(kHour, 5), series, 24 * std::size_t{11});
    return std::vector{run.replicas[8], run.replicas[24 + 8], run.replicas[48 + 8]};
  };
  // The jump fills 32.8 replicas, give or take 0.6.
  EXPECT_THAT(counts_before("hpa"), Each(Le(22)));
  EXPECT_THAT(counts_before("berth"), Each(AllOf(Ge(33), Le(36))));
}

TEST(BerthScaler, ApproachesItsShortfallTarget) {
  ScaleSettings settings = settings_for(kHour, 0.2);
  settings.retrain_ms = 30 * kDay;
  settings.shortfall = 0.1;
  const ScaleRun run = replay_scaling("berth", settings, noisy_days(1000), 200);
  EXPECT_NEAR(run.shortfall.value_or(1), 0.1, 0.04);
}

TEST(BerthScaler, ForgetsRowsOlderThanItsHistoryAndSurvivesAClockThatIsSetBack) {
  ScaleSettings settings = settings_for(kHour, 5);
  settings.history_ms = 3 * kDay;
  Service service("berth", settings);
  service.counts(noisy_days(200).metrics[0]);
  const Series kept = service.scaler.training_job().value_or(TrainingJob()).history;
  EXPECT_THAT(kept.rows(), AllOf(Ge(72), Le(74)));
  EXPECT_EQ(kept.time_of(kept.rows()), 200 * kHour);
  service.seen.time = 0;
  const int before = service.seen.replicas;
  EXPECT_THAT(service.counts({5, 5}), ElementsAre(before, 2));
}

TEST(ScaleReplay, AnAddedReplicaServesOnlyAfterItsStartUp) {
  ScaleSettings settings = settings_for(kMinute, 10);
  settings.stabilization_ms = 0;
  const Series series{.step_ms = kMinute, .metrics = {{7, 7, 7, 70, 70, 70, 70, kGap, 7, 70}}};
  const ScaleRun run = replay_scaling("hpa", settings, series, 0);
  EXPECT_THAT(run.replicas, ElementsAre(1, 1, 1, 10, 10, 10, 10, 10, 1, 10));
  EXPECT_EQ(run.shortfall, 4.0 / 6);
  EXPECT_EQ(run.reversals, 2);
  EXPECT_DOUBLE_EQ(run.replica_hours, 64.0 / 60);
}

}  // namespace
}  // namespace berth
