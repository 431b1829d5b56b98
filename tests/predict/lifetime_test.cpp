#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <functional>

#include "base/random.h"
#include "predict/lifetime/learned_predictor.h"
#include "predict/lifetime/learning.h"

namespace berth {
namespace {

constexpr Millis kNow = 10 * kDay;
using LifetimeOf = std::function<Millis(std::size_t tenant, Random&)>;

VmId add_vm(History& history, Millis start, std::size_t tenant) {
  const VmId vm =
      history.add_request({.first_seen = start, .size = {1000, 1024}}, std::array{Trait{Category(tenant)}});
  history.apply({start, EventType::kPlace, vm, HostId(0)});
  return vm;
}

// Two tenants take turns for ten days. Ends after `seen_until` are left out.
History history_of(const LifetimeOf& lifetime, Millis seen_until = kNow) {
  History history(1, 0);
  Random random(1, "test");
  for (Millis start = 0; start < kNow; start += 7 * kMinute) {
    const std::size_t tenant = history.size() % 2;
    const VmId vm = add_vm(history, start, tenant);
    if (const Millis end = start + lifetime(tenant, random); end <= seen_until)
      history.apply({end, EventType::kExit, vm, HostId(0)});
  }
  return history;
}

Millis short_or_long(std::size_t tenant, Random& /*random*/) { return tenant == 0 ? 20 * kMinute : 3 * kDay; }

LifetimeModel learn(const History& history, const LifetimeSettings& settings = {}) {
  return learn_lifetimes(history, {.settings = settings, .until = kNow, .seed = 1, .version = 1});
}

LifetimeAnswer ask(const LifetimeModel& model, History& history, std::size_t tenant, Millis age = 0) {
  return model.answer(Question::about(history, add_vm(history, kNow, tenant), kNow + age));
}

TEST(SurvivalCurve, QuantilesInvertTheCurve) {
  SurvivalCurve curve;
  curve.add_knot(kHour, 0.8F);
  curve.add_knot(kDay, 0.3F);
  EXPECT_NEAR(curve.chance_of_outlasting(curve.median()), 0.5, 1e-4);
  EXPECT_EQ(curve.quantile(0.9), kNever);
  EXPECT_EQ(SurvivalCurve::ending_after(kHour).median(), kHour);
  EXPECT_EQ(SurvivalCurve().median(), kNever);
}

TEST(SurvivalCurve, NeverRises) {
  SurvivalCurve curve;
  curve.add_knot(kHour, 0.25F);
  curve.add_knot(kDay, 0.75F);
  EXPECT_EQ(curve.chance_of_outlasting(kDay), 0.25);
}

TEST(LifetimeClasses, LongLivedMeansMoreThanThirtyDays) {
  const LifetimeClasses classes;
  EXPECT_EQ(classes.class_of(kHour), 1);
  EXPECT_FALSE(classes.is_long_lived(classes.class_of(30 * kDay)));
  EXPECT_TRUE(classes.is_long_lived(classes.class_of(30 * kDay + 1)));
  EXPECT_EQ(classes.class_of(kNever), 6);
  EXPECT_EQ(LifetimeClasses{{kHour}}.long_lived_ms(), kHour);
}

TEST(Learning, TellsTenantsApartWithOrWithoutClassifiers) {
  for (const bool classifiers : {true, false}) {
    History history = history_of(short_or_long);
    const LifetimeModel model = learn(history, {.initial_model = classifiers});
    EXPECT_EQ(LifetimeClasses().class_of(ask(model, history, 0).curve.median()), 1);
    EXPECT_EQ(LifetimeClasses().class_of(ask(model, history, 1).curve.median()), 3);
    EXPECT_EQ(ask(model, history, 1).from_classifier, classifiers);
  }
}

TEST(Learning, RunningVmsAreCensoredRatherThanShortLived) {
  // Most of these outlive the history, so the ended ones alone would give far lower chances.
  const LifetimeOf exponential = [](std::size_t, Random& random) {
    return std::llround(-std::log(1 - random.uniform()) * 10 * kDay);
  };
  for (const bool classifiers : {true, false}) {
    History history = history_of(exponential);
    const SurvivalCurve curve = ask(learn(history, {.initial_model = classifiers}), history, 0).curve;
    EXPECT_NEAR(curve.chance_of_outlasting(kDay), std::exp(-0.1), 0.08);
    EXPECT_NEAR(curve.chance_of_outlasting(7 * kDay), std::exp(-0.7), 0.15);
  }
}

TEST(Learning, UptimeChangesWhatRemains) {
  History history =
      history_of([](std::size_t, Random& random) { return random.chance(0.8) ? 20 * kMinute : 5 * kDay; });
  const LifetimeModel model = learn(history);
  EXPECT_LT(ask(model, history, 0).curve.median(), kHour);
  EXPECT_GT(ask(model, history, 0, 2 * kHour).curve.median(), kDay);
}

TEST(Learning, RecentUseChangesWhatRemains) {
  History history =
      history_of([](std::size_t, Random& random) { return random.chance(0.5) ? 10 * kHour : 5 * kDay; });
  for (std::size_t index = 0; index < history.size(); ++index) {
    const VmRecord& record = history.record(VmId(index));
    history.add_use(VmId(index), record.first_seen + kMinute,
                    record.age_at(kNever) == 10 * kHour ? 0.1F : 0.9F);
  }
  const LifetimeModel model = learn(history);
  const auto remaining_at = [&](float use) {
    const VmId vm = add_vm(history, kNow, 0);
    history.add_use(vm, kNow + kMinute, use);
    return model.answer(Question::about(history, vm, kNow + kHour)).curve.median();
  };
  EXPECT_LT(remaining_at(0.1F), kDay);
  EXPECT_GT(remaining_at(0.9F), kDay);
}

TEST(Learning, IgnoresWhatHappenedAfterItsTime) {
  History past = history_of(short_or_long);
  History with_future = history_of(short_or_long, kNever);
  const LifetimeModel honest = learn(past);
  const LifetimeModel tempted = learn(with_future);
  for (const Millis age : {Millis{0}, kHour, 2 * kDay}) {
    for (const Millis edge : LifetimeClasses().edges) {
      EXPECT_EQ(ask(honest, past, 1, age).curve.chance_of_outlasting(edge),
                ask(tempted, past, 1, age).curve.chance_of_outlasting(edge));
    }
  }
}

TEST(LearnedPredictor, WithNothingToGoOnAVmIsLongLived) {
  History history = history_of(short_or_long);
  const LifetimeModel bare = learn(history, {.initial_model = false, .tenant_table = false});
  EXPECT_EQ(ask(bare, history, 0).curve.median(), kNever);

  LearnedPredictor untrained(history, true);
  EXPECT_EQ(untrained.predict(add_vm(history, kNow, 0), kNow).median(), kNever);
  EXPECT_EQ(untrained.counts().fallbacks, 1);
}

TEST(LearnedPredictor, LikeVmsShareACachedAnswerUntilANewModelComes) {
  History history = history_of(short_or_long);
  const auto model = std::make_shared<LifetimeModel>(learn(history));
  LearnedPredictor predictor(history, true);
  EXPECT_EQ(predictor.predict(add_vm(history, kNow, 0), kNow).median(), kNever);
  predictor.adopt(model);
  EXPECT_LT(predictor.predict(add_vm(history, kNow, 0), kNow).median(), kHour);
  EXPECT_LT(predictor.predict(add_vm(history, kNow, 0), kNow).median(), kHour);
  EXPECT_EQ(predictor.counts().cache_hits, 1);
}

}  // namespace
}  // namespace berth
