#include <gmock/gmock.h>

#include <chrono>
#include <cmath>
#include <numbers>
#include <thread>

#include "app/serve/learning/background_training.h"
#include "app/serve/learning/duties.h"
#include "app/serve/learning/expected_lives.h"
#include "app/serve/learning/forecast_review.h"
#include "app/serve/learning/lifetime_guide.h"
#include "app/serve/learning/trial.h"
#include "base/blocked.h"
#include "base/random.h"
#include "decide/explain/wording.h"
#include "decide/pack/outlook.h"
#include "decide/plan/targets.h"
#include "store/audit_trail.h"
#include "store/host_marks.h"
#include "store/host_series.h"
#include "store/recent_sightings.h"
#include "store/savings.h"
#include "store/tuned_weights.h"
#include "support/watched_cluster.h"

namespace berth::serve {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;

// Drives one duty over a cluster that the test changes by hand.
class DutyRig : public WatchedCluster {
 protected:
  ClusterView view_now() {
    present.created = now;
    ClusterView view{.snapshot = present, .settings = {.now = now}};
    const Fleet fleet(present);
    for (const HostId host : fleet.hosts()) view.figures.add(figures_of(fleet, host));
    return view;
  }

  void attend(bool fresh = true) {
    const ServiceClock clock{.now = [this] { return now; }};
    const Shift shift{.records = records,
                      .settings = settings,
                      .clock = clock,
                      .reason_to_stop = [this] { return pause; },
                      .raise = [this](std::vector<Alert> raised) { alerts = std::move(raised); },
                      .log = [this](const std::string& line) { logged += line; }};
    duty->attend({shift, live, std::make_shared<ClusterView>(view_now()), fresh});
  }

  // In one transaction, which spares the disk.
  void for_each_step(Millis span, Millis step, const std::function<void()>& act) {
    records.transaction([&] {
      for (const Millis end = now + span; now < end; now += step) act();
    });
  }

  // From 2 to 10 cpus, highest at noon.
  double daily_load() {
    return 6 - 4 * std::cos(2 * std::numbers::pi * to_days(now - kStart)) + 0.5 * (random.uniform() - 0.5);
  }

  Millis now = kStart;
  Random random{1, "test"};
  LoopSettings settings;
  LiveCluster live{.name = "lab"};
  std::unique_ptr<Duty> duty;
  std::string pause;
  std::vector<Alert> alerts;
  std::string logged;
  ClusterSeries series{records, "lab"};
  ModelShelf shelf{records, "lab"};
};

class KeptHistory : public DutyRig {
 protected:
  KeptHistory() {
    duty = history_duty();
    add("a", 0).spec.size = size_of(16, 8);
  }

  void look_with(std::optional<double> cpus) {
    vm("a").cpu_used = cpus ? std::optional(from_cpus(*cpus)) : std::nullopt;
    attend();
  }
  void live_through(Millis span, double scale = 1) {
    for_each_step(span, 30 * kMinute, [&] { look_with(scale * daily_load()); });
  }
  std::map<Millis, Gauges> steps(const SeriesTier& tier) { return series.steps(tier, 0, kNever); }

  Saving saved_in_an_hour(std::optional<double> cpus) {
    for_each_step(61 * kMinute, kMinute, [&] { look_with(cpus); });
    return daily_savings(records, "lab").at(kStart);
  }
  void switch_second_host_off(const std::vector<double>& watts) {
    for (SnapshotHost& host : present.hosts) host.spec.watts = watts;
    present.hosts.back().state = HostState::kOff;
    HostMarks(records, "lab").set("h1", HostMark::kSwitchedOff, now);
  }
};

TEST_F(KeptHistory, EveryTierHasTheMeanAndThePeak) {
  for_each_step(61 * kMinute, kMinute, [&] { look_with(now == minute(7) ? 12 : 2); });
  const Gauge fine = steps(kFineTier).at(minute(5))[Measure::kCpusUsed];
  const Gauge middle = steps(kMiddleTier).at(kStart)[Measure::kCpusUsed];
  EXPECT_EQ(fine.mean(), 4);
  EXPECT_EQ(middle.mean(), 70.0 / 30);
  EXPECT_EQ(middle.peak(), 12);
  EXPECT_EQ(steps(kCoarseTier).at(kStart)[Measure::kCpusUsed].peak(), 12);
  EXPECT_EQ(steps(kFineTier).at(kStart)[Measure::kHostsOn].mean(), 2);
  EXPECT_EQ(host_hours(records, "lab", "h0", 0).at(kStart).cpu_peak, 0.75);
  EXPECT_EQ(host_hours(records, "lab", "h1", 0).at(kStart).cpu, 0);
  EXPECT_THAT(host_hours(records, "lab", "h2", 0), IsEmpty());
}

TEST_F(KeptHistory, WhatWasNotSeenIsAGap) {
  look_with(3);
  now = minute(10);
  look_with(std::nullopt);
  const auto fine = steps(kFineTier);
  EXPECT_THAT(fine, ElementsAre(Key(kStart), Key(minute(10))));
  EXPECT_EQ(fine.at(minute(10))[Measure::kCpusUsed].mean(), std::nullopt);
  EXPECT_EQ(fine.at(minute(10))[Measure::kCpusAllocated].mean(), 16);
  EXPECT_EQ(fine.at(kStart)[Measure::kWatts].mean(), std::nullopt);
  EXPECT_EQ(steps(kMiddleTier).at(kStart)[Measure::kCpusUsed].mean(), 3);
}

TEST_F(KeptHistory, ASmallUnmeasuredVmIsTakenToBeLikeTheRest) {
  add("new", 1).spec.size = size_of(1, 1);
  look_with(8);
  EXPECT_EQ(steps(kFineTier).at(kStart)[Measure::kCpusUsed].mean(), 8.5);
}

TEST_F(KeptHistory, TheRecordsStopGrowing) {
  settings.keep_ms = 2 * kDay;
  const auto rows = [this] {
    std::vector<std::int64_t> counts;
    for (const std::string table : {"cluster_series", "host_series", "forecasts", "savings"})
      counts.push_back(records.integer("SELECT count(*) FROM " + table).value_or(0));
    return counts;
  };
  settings.every_ms = 30 * kMinute;
  live_through(4 * kDay);
  const std::vector<std::int64_t> before = rows();
  EXPECT_THAT(before, testing::Each(testing::Gt(0)));
  live_through(kDay);
  EXPECT_EQ(rows(), before);
}

struct RecordedLoad : LoadHistory {
  std::map<std::string, std::vector<LoadSample>> load(const Snapshot& /*snapshot*/, Millis from, Millis to,
                                                      Millis step_ms) override {
    ++calls;
    if (down) throw RemoteError(RemoteError::Kind::kBroken, "prometheus", "is down");
    std::map<std::string, std::vector<LoadSample>> samples;
    for (Millis time = from + step_ms; time <= to; time += step_ms) {
      samples["deleted"].push_back({time, {.cpu = kCpu}});
      if (time > a_known_from) samples["a"].push_back({time, {.cpu = 2 * kCpu}});
    }
    return samples;
  }

  Millis a_known_from = 0;
  bool down = false;
  int calls = 0;
};

TEST_F(KeptHistory, ThePastIsFilledInOnceAndOnlyWhereItIsKnown) {
  const auto history = std::make_shared<RecordedLoad>();
  history->a_known_from = kStart - 2 * kDay;
  history->down = true;
  live.cluster.load_history = history;
  look_with(5);
  EXPECT_THAT(logged, HasSubstr("is down"));

  history->down = false;
  now += kHour;
  look_with(5);
  const auto middle = steps(kMiddleTier);
  EXPECT_EQ(middle.begin()->first, kStart - 2 * kDay);
  EXPECT_EQ(middle.at(kStart - kDay)[Measure::kCpusUsed].mean(), 3);
  EXPECT_EQ(middle.at(kStart - kDay)[Measure::kHostsOn].mean(), std::nullopt);
  EXPECT_EQ(middle.at(kStart)[Measure::kCpusUsed].mean(), 5);

  const int calls = history->calls;
  duty = history_duty();
  now += kHour;
  look_with(5);
  EXPECT_EQ(history->calls, calls);
}

TEST_F(KeptHistory, AForecastIsHeldAgainstWhatItHadNotSeen) {
  for_each_step(12 * kHour, 30 * kMinute, [&] { look_with(2); });
  const Millis jump = now;
  for_each_step(3 * kHour, 30 * kMinute, [&] { look_with(9); });
  const ForecastReview review = review_forecasts(records, "lab", jump, now, 2 * kHour);
  ASSERT_EQ(review.steps.size(), 6);
  // These come from forecasts that were made by the time of the jump.
  for (const PastStep& step : std::span(review.steps).first(5)) {
    EXPECT_EQ(step.actual, 9);
    EXPECT_EQ(step.forecast.value_or(ForecastBand()).upper, 2);
  }
  EXPECT_GE(review.steps.back().forecast.value_or(ForecastBand()).median, 9);
  EXPECT_NEAR(review.accuracy.value_or(ForecastAccuracy()).error, 7 * 5.0 / 6, 1e-9);
  EXPECT_NEAR(review.accuracy.value_or(ForecastAccuracy()).band_held, 1.0 / 6, 1e-9);
}

TEST_F(KeptHistory, GrowthIsExpectedOnlyFromACurrentForecastWithARecord) {
  live_through(8 * kHour);
  EXPECT_TRUE(current_forecast(records, "lab", now));
  EXPECT_EQ(expected_peak_growth(records, "lab", now, kHour), std::nullopt);

  live_through(4 * kDay - 2 * kHour);
  look_with(6);
  // From 06:00 the load rises to 10 cpus.
  EXPECT_NEAR(expected_peak_growth(records, "lab", now, 6 * kHour).value_or(0), 10.4 / 6, 0.1);
  EXPECT_LT(expected_peak_growth(records, "lab", now, kHour).value_or(9), 1.4);
  EXPECT_EQ(expected_peak_growth(records, "lab", now, 2 * kDay), std::nullopt);
  EXPECT_EQ(expected_peak_growth(records, "lab", now + 3 * kHour, kHour), std::nullopt);
}

TEST_F(KeptHistory, APeakThatWillNotFitTheHostsThatAreOnRaisesAnAlert) {
  live_through(4 * kDay, 1.5);
  EXPECT_THAT(alerts, IsEmpty());
  present.hosts.back().state = HostState::kOff;
  look_with(3);
  ASSERT_EQ(alerts.size(), 1);
  EXPECT_THAT(alerts[0].text, HasSubstr("above 13.6; those that are off would make room"));
}

TEST_F(KeptHistory, WithStraightCurvesAHostSavesItsIdleDraw) {
  switch_second_host_off({100, 300});
  const Saving saving = saved_in_an_hour(8);
  EXPECT_NEAR(saving.host_hours, 1, 1e-9);
  EXPECT_NEAR(saving.kwh, 0.1, 1e-9);
  EXPECT_EQ(saving.estimated_kwh, 0);
}

TEST_F(KeptHistory, TheExtraDrawElsewhereIsTakenOff) {
  switch_second_host_off({100, 150, 260});
  present.hosts.front().spec.watts_estimated = true;
  // Two hosts at half load would draw 300 W.
  const Saving saving = saved_in_an_hour(16);
  EXPECT_NEAR(saving.kwh, 0.04, 1e-9);
  EXPECT_EQ(saving.estimated_kwh, saving.kwh);
}

TEST_F(KeptHistory, AnUnknownLoadIsTakenToSaveLeast) {
  switch_second_host_off({100, 150, 260});
  EXPECT_NEAR(saved_in_an_hour(std::nullopt).kwh, 0.04, 1e-9);
}

TEST_F(KeptHistory, NoEnergyIsClaimedWithoutACurve) {
  switch_second_host_off({});
  const Saving saving = saved_in_an_hour(8);
  EXPECT_NEAR(saving.host_hours_without_curve, 1, 1e-9);
  EXPECT_EQ(saving.kwh, 0);
}

TEST_F(KeptHistory, NothingIsClaimedForUnwatchedTimeOrForWhatOthersSwitchedOff) {
  switch_second_host_off({100, 300});
  look_with(8);
  now += 5 * kHour;
  look_with(8);
  HostMarks(records, "lab").clear("h1", HostMark::kSwitchedOff);
  EXPECT_EQ(saved_in_an_hour(8).host_hours, 0);
}

TEST(Trials, AGainMustBeSteadyAndLargeEnough) {
  const auto wins = [](const std::vector<double>& losses) {
    Trial trial;
    // Repeating a group's case adds no evidence.
    for (std::size_t index = 0; index < 100 * losses.size(); ++index)
      trial.add(static_cast<std::int64_t>(index % losses.size()), losses[index % losses.size()], 1);
    return challenger_won(trial.evidence("loss", 0.02, "data", "it"));
  };
  EXPECT_TRUE(wins({0.9, 0.8, 0.9, 0.85, 0.95, 0.9}));
  EXPECT_FALSE(wins({0.2, 1.3, 0.9, 1.2, 0.5, 1.2}));
  EXPECT_FALSE(wins(std::vector(6, 0.99)));
  EXPECT_FALSE(wins(std::vector(6, 1.5)));
}

class Learning : public DutyRig {
 protected:
  Learning() { duty = learning_duty({}, Training::kInline); }

  void allow(Autonomy autonomy) {
    settings.autonomy.at(static_cast<std::size_t>(Capability::kLearning)) = autonomy;
  }

  // The VMs of "ci" last 20 minutes, and those of "web" 12 hours.
  void churn(Millis span) {
    for_each_step(span, 20 * kMinute, [this] {
      std::erase_if(present.vms, [this](const SnapshotVm& vm) {
        return vm.tenant == "ci" || vm.created <= now - 12 * kHour;
      });
      for (const std::string tenant : {"web", "ci"}) {
        SnapshotVm& vm = add(tenant + std::to_string(now), 0);
        vm.tenant = tenant;
        vm.created = now;
      }
      present.created = now;
      record_sighting(records, present);
    });
  }

  void record_load(Millis span, const std::function<double()>& load) {
    for_each_step(span, 30 * kMinute, [&] {
      Gauges reading;
      reading[Measure::kCpusUsed].add(load());
      series.add(kMiddleTier, now, reading);
    });
  }

  StoredModel shelve(ModelKind kind, const std::string& summary, const std::vector<double>& parameters = {}) {
    return shelf.add({.kind = kind, .state = ModelState::kWaiting, .summary = summary, .trained = now},
                     parameters);
  }
  std::vector<ModelState> states() {
    std::vector<ModelState> found;
    for (const StoredModel& model : shelf.models()) found.push_back(model.state);
    return found;
  }
  std::string note(ModelKind kind) { return shelf.last_training(kind).value_or(Notice()).text; }
  Lives lives() { return read_lives(records, "lab", present, now); }
};

TEST_F(Learning, TooLittleHistoryIsASentence) {
  attend();
  EXPECT_THAT(note(ModelKind::kLifetime), HasSubstr("Too few VMs have ended yet"));
  EXPECT_THAT(note(ModelKind::kForecast), HasSubstr("too little load history"));
  EXPECT_THAT(note(ModelKind::kWeights), HasSubstr("Too few VMs have arrived yet"));
  EXPECT_THAT(alerts, IsEmpty());
  EXPECT_THAT(states(), IsEmpty());
}

TEST_F(Learning, OffDoesNothing) {
  allow(Autonomy::kOff);
  attend();
  EXPECT_FALSE(shelf.last_training(ModelKind::kLifetime));
}

TEST_F(Learning, ABetterModelWaitsForAPersonOrForTheEndOfAPause) {
  churn(2 * kDay);
  attend();
  EXPECT_THAT(states(), ElementsAre(ModelState::kWaiting));
  EXPECT_THAT(alerts, ElementsAre(Field(&Alert::kind, "model_waiting")));

  allow(Autonomy::kAuto);
  pause = "paused";
  duty = learning_duty({}, Training::kInline);
  attend();
  EXPECT_THAT(states(), ElementsAre(ModelState::kWaiting));

  pause.clear();
  attend();
  EXPECT_THAT(states(), ElementsAre(ModelState::kAdopted));
  EXPECT_THAT(alerts, IsEmpty());
  EXPECT_THAT(audit_trail(records, 9), ElementsAre(Field(&AuditEntry::who, kAutomatic)));
}

TEST_F(Learning, AChallengerThatIsNoBetterIsNotAdopted) {
  allow(Autonomy::kAuto);
  churn(3 * kDay);
  attend();
  churn(kDay);
  attend();
  EXPECT_THAT(states(), ElementsAre(ModelState::kRejected, ModelState::kAdopted));
  EXPECT_THAT(shelf.models().front().evidence.text, HasSubstr("for lifetime model 1"));
  EXPECT_THROW(shelf.adopt(shelf.models().front().id, "ann", now), Blocked);
}

TEST_F(Learning, AForecasterThatDoesBetterOnLaterLoadIsAdoptedAndUsed) {
  allow(Autonomy::kAuto);
  // Repeating yesterday repeats its noise.
  record_load(6 * kDay, [&] { return daily_load() + 2 * random.uniform(); });
  attend();
  ASSERT_THAT(states(), ElementsAre(ModelState::kAdopted));
  EXPECT_EQ(shelf.models().front().learned_until, now - 2 * kDay);

  duty = history_duty();
  attend();
  EXPECT_EQ(current_forecast(records, "lab", now).value_or(IssuedForecast()).model,
            "sparse-gp (forecast model 1)");
}

TEST_F(Learning, AForecasterThatDoesWorseOnLaterLoadIsRejected) {
  allow(Autonomy::kAuto);
  // It learns that the load stays as it is, and then a daily rhythm begins.
  record_load(4 * kDay, [] { return 6; });
  record_load(2 * kDay, [&] { return daily_load(); });
  attend();
  ASSERT_THAT(states(), ElementsAre(ModelState::kRejected));
  const Evidence evidence = shelf.models().front().evidence;
  EXPECT_GT(evidence.challenger, evidence.champion);
}

TEST_F(Learning, TheAdoptedLifetimeModelReachesViewsAndPlans) {
  allow(Autonomy::kAuto);
  churn(2 * kDay);
  attend();
  now -= 20 * kMinute;
  AdoptedModels adopted("lab");
  ClusterView view = view_now();
  adopted.apply_to(view, records);
  ASSERT_TRUE(view.lives);
  const VmId web(present.vms.size() - 2);
  const VmId ci(present.vms.size() - 1);
  EXPECT_LT(view.lives->vms[ci].remaining.median(), kHour);
  EXPECT_GT(view.lives->vms[web].remaining.median(), 2 * kHour);

  add("reserved", 1).created = now;
  const PlanSettings planned = with_outlook(view.settings, present, Fleet(present));
  EXPECT_GT(planned.outlook->lasting[web].chance(0), 0.9);
  EXPECT_LT(planned.outlook->lasting[ci].chance(0), 0.1);
  EXPECT_EQ(planned.outlook->lasting.back(), Lasting::at_age(kMinute));

  shelf.roll_back(view.lives->model, "ann", now);
  view = view_now();
  adopted.apply_to(view, records);
  EXPECT_FALSE(view.lives);
}

TEST_F(Learning, ALifetimeModelSeesNoFutureAndIsStoredWhole) {
  churn(kDay);
  const Millis until = now - kHour;
  const LifetimeGuide guide(lives(), until);
  const std::vector<double> parameters = guide.parameters();
  present.vms.clear();
  churn(6 * kHour);
  EXPECT_EQ(LifetimeGuide(lives(), until).parameters(), parameters);

  const LifetimeGuide restored(shelf.parameters(shelve(ModelKind::kLifetime, "", parameters).id));
  for (const Stint& stint : lives().stints) {
    EXPECT_EQ(restored.remaining_life(VmFacts::of(stint), now).median(),
              guide.remaining_life(VmFacts::of(stint), now).median());
  }
  EXPECT_THROW(LifetimeGuide(std::span(parameters).first(parameters.size() - 1)), InputError);
}

TEST_F(Learning, ADamagedModelIsOnlyAWarning) {
  shelf.adopt(shelve(ModelKind::kLifetime, "", {1, 2}).id, "ann", now);
  ClusterView view = view_now();
  AdoptedModels("lab").apply_to(view, records);
  EXPECT_FALSE(view.lives);
  EXPECT_THAT(view.warnings, ElementsAre(HasSubstr("lifetime model 1 cannot be read")));
}

TEST_F(Learning, OnlyTheLatestSightingsAreRead) {
  churn(6 * kHour);
  const Sightings recent = recent_vm_sightings(records, "lab", 0, 3);
  EXPECT_EQ(std::ranges::count_if(recent.vms, [](const VmSighting& vm) { return vm.seen.until != kNever; }),
            3);
  EXPECT_EQ(recent.watches.front().first, now - 80 * kMinute + 1);
}

TEST_F(Learning, ARollbackRestoresTheEarlierModelAndIsNotUndoneByItself) {
  allow(Autonomy::kAuto);
  const StoredModel first = shelf.adopt(shelve(ModelKind::kForecast, "persistence").id, "ann", now);
  const StoredModel second = shelf.adopt(shelve(ModelKind::kForecast, "sparse-gp").id, "ann", now);
  EXPECT_THROW(shelf.roll_back(first.id, "bob", now), Blocked);
  shelf.roll_back(second.id, "bob", now);
  EXPECT_EQ(audit_trail(records, 1).at(0).detail, "forecast model 2, back to forecast model 1");

  now += 30 * kDay;
  shelve(ModelKind::kForecast, "sparse-gp");
  attend();
  EXPECT_THAT(states(), ElementsAre(ModelState::kWaiting, ModelState::kRolledBack, ModelState::kAdopted));
  EXPECT_THAT(alerts, ElementsAre(Field(&Alert::text, HasSubstr("one like it was rolled back"))));
}

TEST_F(Learning, AdoptedWeightsAreTheClustersTunedWeights) {
  const PackWeights saved{9, 9, 9, 9, 9, 9};
  save_weights(records, "lab", saved, now);
  const std::int64_t id = shelve(ModelKind::kWeights, "", {1, 2, 3, 4, 5, 6}).id;
  shelf.adopt(id, "ann", now);
  ClusterView view = view_now();
  AdoptedModels("lab").apply_to(view, records);
  EXPECT_THAT(view.settings.weights, ElementsAre(1, 2, 3, 4, 5, 6));
  shelf.roll_back(id, "ann", now);
  EXPECT_EQ(tuned_weights(records, "lab"), saved);

  shelf.adopt(id, "ann", now);
  save_weights(records, "lab", usual_weights(), now);
  attend();
  EXPECT_THAT(states(), ElementsAre(ModelState::kRetired));
}

TEST_F(Learning, PoorWeightsLoseToTunedOnesOnLaterVms) {
  present.hosts.clear();
  for (const HostSpec& host : like_hosts(40)) present.hosts.add({.spec = host});
  Lives past{.record = {now, now + 3 * kDay}};
  for (Millis time = now + 1; time < past.record.finish; time += 3 * kMinute) {
    const Millis end = time + kHour + static_cast<Millis>(random.below(8 * kHour));
    const Resources size = random.chance(0.5) ? size_of(6, 4) : size_of(1, 20);
    past.stints.push_back({.spec = {.size = size}, .life = {time, end}, .fixes = {{time, end, "h0"}}});
  }
  save_weights(records, "lab", {0, 30, 0, 300, 0, 0}, now);
  const Millis end = past.record.finish;
  const ChallengeResult result = challenge_weights({records, live.name, present, end}, past);
  ASSERT_TRUE(result.contender) << result.excuse;
  const Contender contender = result.contender.value_or(Contender());
  EXPECT_TRUE(challenger_won(contender.evidence)) << contender.evidence.text;
  EXPECT_EQ(contender.learned_until, end - kDay);

  // Weights that were saved just now may have learned from all of it.
  save_weights(records, "lab", {0, 30, 0, 300, 0, 0}, end);
  EXPECT_THAT(challenge_weights({records, live.name, present, end}, past).excuse, HasSubstr(" 0 later ones"));
}

TEST_F(Learning, OldModelsArePrunedButNotTheOneToFallBackOn) {
  const std::int64_t fallback = shelf.adopt(shelve(ModelKind::kForecast, "a").id, "ann", now).id;
  const std::int64_t used = shelf.adopt(shelve(ModelKind::kForecast, "b").id, "ann", now).id;
  for (int count = 0; count < 20; ++count) shelve(ModelKind::kForecast, "c");
  EXPECT_EQ(states().size(), 8);
  EXPECT_EQ(records.integer("SELECT count(*) FROM model_parameters"), 8);
  shelf.roll_back(used, "ann", now);
  EXPECT_EQ(shelf.in_use(ModelKind::kForecast).value_or(StoredModel()).id, fallback);
}

TEST_F(Learning, TrainingsInTheBackgroundTakeTurnsAndCanBeStopped) {
  auto other = BackgroundTraining::try_to_start([](const std::stop_token& stop) {
    while (!stop.stop_requested()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return std::vector<TrainingResult>();
  });
  std::atomic<int> opened = 0;
  duty = learning_duty({.open = [&opened, place = records.place()] {
    ++opened;
    return LiveCluster{.records = std::make_shared<Database>(place)};
  }});
  attend();
  other.reset();
  EXPECT_EQ(opened, 0);

  attend();
  for (int tries = 0; tries < 6000 && note(ModelKind::kWeights).empty(); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    attend(/*fresh=*/false);
  }
  EXPECT_THAT(note(ModelKind::kWeights), HasSubstr("Too few"));
  duty.reset();
}

}  // namespace
}  // namespace berth::serve
