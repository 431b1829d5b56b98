#include "predict/load/forecaster.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "predict/load/backtest.h"
#include "predict/load/calibration.h"
#include "predict/load/neural/peak_model.h"
#include "predict/load/neural/periods.h"
#include "predict/load/neural/starix.h"
#include "predict/load/quantiles.h"
#include "predict/made_up_load.h"
#include "support/input_errors.h"

namespace berth {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;

using Paths = std::vector<std::vector<double>>;
constexpr std::array kLevels{0.025, 0.5, 0.975};

Paths load_paths(Forecaster& forecaster, const Series& series, std::size_t steps = 3) {
  const std::optional<Forecast> forecast = forecaster.predict(series, steps, kLevels);
  return forecast ? forecast->values.front() : Paths();
}

Series scaled(Series series, double factor, double shift = 0) {
  for (double& value : series.metrics[0]) value = value * factor + shift;
  return series;
}

class EveryForecaster : public testing::TestWithParam<std::size_t> {
 protected:
  static std::unique_ptr<Forecaster> fresh() { return forecasters()[GetParam()].make({}); }

  static Paths fitted_paths(const Series& series) {
    const auto forecaster = fresh();
    forecaster->fit(series);
    return load_paths(*forecaster, series);
  }
};

INSTANTIATE_TEST_SUITE_P(Models, EveryForecaster, testing::Range<std::size_t>(0, forecasters().size()),
                         [](const auto& test) {
                           std::string name(forecasters()[test.param].name);
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

TEST_P(EveryForecaster, GivesOrderedQuantilesBeforeAnyFit) {
  Series series = noisy_days(60);
  series.begin = kDay;
  const Forecast forecast = fresh()->predict(series, 30, kLevels).value_or(Forecast());
  EXPECT_EQ(forecast.first_time, kDay + 60 * kHour);
  EXPECT_EQ(forecast.step_ms, kHour);
  const Paths& paths = forecast.values.at(0);
  EXPECT_EQ(paths.at(1).size(), 30);
  EXPECT_THAT(paths.at(0), Pointwise(testing::Lt(), paths.at(1)));
  EXPECT_THAT(paths.at(1), Pointwise(testing::Lt(), paths.at(2)));
}

TEST_P(EveryForecaster, HasNoForecastWithoutASample) {
  EXPECT_THAT(fitted_paths({}), testing::IsEmpty());
  EXPECT_THAT(fitted_paths(hourly(std::vector(40, kGap))), testing::IsEmpty());
}

TEST_P(EveryForecaster, ContinuesOneRowOrAFlatSeries) {
  EXPECT_EQ(fitted_paths(hourly({7})), Paths(3, {7, 7, 7}));
  std::vector<double> flat(80, 0.1);
  flat[0] = flat[40] = flat[79] = kGap;
  EXPECT_EQ(fitted_paths(hourly(flat)), Paths(3, {0.1, 0.1, 0.1}));
}

TEST_P(EveryForecaster, DoesNotTakeAGapForZero) {
  Series series = scaled(noisy_days(120), 1, 1000);
  for (std::size_t row = 0; row < 120; ++row) {
    if (row % 3 == 0 || row > 110) series.metrics[0][row] = kGap;
  }
  EXPECT_THAT(fitted_paths(series).at(1), Each(DoubleNear(1050, 30)));
}

TEST_P(EveryForecaster, ScalesWithTheSeriesHoweverHugeOrTiny) {
  const Series series = noisy_days(50);
  const Paths plain = fitted_paths(series);
  for (const double factor : {0x1p900, 0x1p-900}) {
    Paths paths = fitted_paths(scaled(series, factor));
    for (double& value : paths.at(2)) value /= factor;
    EXPECT_THAT(paths[2], Pointwise(DoubleNear(1e-6), plain[2]));
  }
}

TEST_P(EveryForecaster, GoesBelowZeroOnlyIfTheSeriesHas) {
  std::vector<double> load;
  for (std::size_t row = 0; row < 61; ++row) load.push_back(row % 5 == 2 ? 9 : 0);
  EXPECT_THAT(fitted_paths(hourly(load)).at(0), Each(testing::Ge(0)));
  EXPECT_THAT(fitted_paths(scaled(hourly(load), -1)).at(0), testing::Contains(testing::Lt(0)));
}

TEST_P(EveryForecaster, ForecastsEachMetricFromItsOwnSamples) {
  Series series = noisy_days(30);
  series.metrics.emplace_back(30, 4);
  series.metrics.emplace_back(30, kGap);
  const auto values = fresh()->predict(series, 3, kLevels).value_or(Forecast()).values;
  EXPECT_EQ(values.at(0), load_paths(*fresh(), noisy_days(30)));
  EXPECT_EQ(values.at(1), Paths(3, {4, 4, 4}));
  EXPECT_THAT(values.at(2), Each(Each(testing::IsNan())));
}

TEST_P(EveryForecaster, AnswersAlikeWhateverItWasAskedBefore) {
  const auto used = fresh();
  Series gapped = noisy_days(128);
  std::fill_n(gapped.metrics[0].begin() + 100, 6, kGap);
  Series quicker = noisy_days(128);
  quicker.step_ms = kMinute;
  for (const Series& series : {noisy_days(128), noisy_days(129), gapped, noisy_days(128), quicker}) {
    for (const std::size_t steps : {3, 5, 3}) {
      EXPECT_EQ(load_paths(*used, series, steps), load_paths(*fresh(), series, steps));
    }
  }
}

TEST_P(EveryForecaster, GoesOnIdenticallyOnceRestored) {
  const auto original = fresh();
  const auto restored = fresh();
  original->fit(noisy_days(48));
  load_paths(*restored, noisy_days(50));
  restored->restore(original->parameters());
  EXPECT_EQ(load_paths(*restored, noisy_days(50)), load_paths(*original, noisy_days(50)));
  original->fit(noisy_days(60));
  restored->fit(noisy_days(60));
  EXPECT_EQ(restored->parameters(), original->parameters());
}

TEST_P(EveryForecaster, RefusesParametersThatAreNotItsOwn) {
  EXPECT_THAT([] { fresh()->restore(std::vector{1.0, 2.0}); }, refuses("saved forecaster"));
}

TEST(Forecasters, AnUnknownNameListsTheKnownOnes) {
  EXPECT_THAT([] { make_forecaster("arima"); }, refuses("arima", "seasonal-naive, gp"));
}

TEST(Persistence, WidensByItsPastErrorsAtEachLead) {
  std::vector<double> load;
  for (std::size_t row = 0; row < 41; ++row) load.push_back(row % 2 == 0 ? 10 : 14);
  const Paths paths = load_paths(*make_forecaster("persistence"), hourly(load), 2);
  EXPECT_THAT(paths.at(0), ElementsAre(6, 10));
  EXPECT_THAT(paths.at(2), ElementsAre(14, 10));
}

TEST(Persistence, SeesNoTrendInTwoRows) {
  const Paths paths = load_paths(*make_forecaster("persistence"), hourly({10, 12}), 4);
  EXPECT_THAT(paths.at(1), Each(12));
  EXPECT_EQ(paths.at(0).back(), 8);
  EXPECT_EQ(paths.at(2).back(), 16);
}

TEST(SeasonalNaive, RepeatsTheLatestDayThatHasASample) {
  std::vector<double> load;
  for (std::size_t row = 0; row < 96; ++row) load.push_back(static_cast<double>(row % 24));
  load[73] = kGap;
  EXPECT_THAT(load_paths(*make_forecaster("seasonal-naive"), hourly(load)).at(1), ElementsAre(0, 1, 2));
}

TEST(SparseGpModel, CarriesWhatItLearnedToASeriesOfAnotherSize) {
  const auto forecaster = make_forecaster("sparse-gp");
  forecaster->fit(noisy_days(144));
  const Paths paths = load_paths(*forecaster, scaled(noisy_days(150), 100), 12);
  for (std::size_t step = 0; step < 12; ++step)
    EXPECT_NEAR(paths.at(1)[step], 100 * daily_wave(150 + step), 200);
}

TEST(AutoModel, PersistsUntilThereIsARecord) {
  const ModelChoice choice = make_forecaster("auto")->choice().value_or(ModelChoice());
  EXPECT_EQ(choice.model, "persistence");
  EXPECT_THAT(choice.reason, HasSubstr("too few samples"));
}

TEST(AutoModel, UsesTheGpWhileItWinsAndThenFallsBack) {
  // The wave gives way to a level that jumps now and then.
  Series series = noisy_days(96);
  for (std::size_t row = 0; row < 192; ++row) series.metrics[0].push_back(daily_wave(row / 37 * 7));
  const auto forecaster = make_forecaster("auto");
  forecaster->fit(first_rows(series, 96));
  EXPECT_EQ(forecaster->choice().value_or(ModelChoice()).model, "sparse-gp");

  forecaster->fit(series);
  const ModelChoice choice = forecaster->choice().value_or(ModelChoice());
  EXPECT_EQ(choice.model, "persistence");
  EXPECT_THAT(choice.reason, HasSubstr("sparse-gp did no better"));
  EXPECT_EQ(load_paths(*forecaster, series), load_paths(*make_forecaster("persistence"), series));
}

TEST(Quantiles, AreThoseOfTheTables) {
  EXPECT_NEAR(normal_quantile(0.975), 1.959963985, 1e-9);
  EXPECT_NEAR(normal_quantile(1e-6), -4.753424309, 1e-9);
  std::vector<double> sample{30, 10, 20};
  EXPECT_EQ(sample_quantile(sample, 0.625), 25);
  EXPECT_EQ(sample_quantile(sample, 0.99), 30);
  EXPECT_DOUBLE_EQ(pinball_loss(0.9, 10, 12), 1.8);
}

TEST(Calibration, LearnsSkewedErrorsAndBlendsBetweenLeads) {
  std::vector<double> exponential;
  for (std::size_t draw = 1; draw < 2000; ++draw) exponential.push_back(-std::log(ratio(draw, 2000)));
  Calibration calibration;
  EXPECT_EQ(calibration.error_at(1, 2), 2);
  calibration.add_lead(1, exponential);
  calibration.add_lead(5, std::vector(2000, 0.0));
  const double expected = -std::log(normal_share_below(-2));
  EXPECT_NEAR(calibration.error_at(1, 2), expected, 0.02);
  EXPECT_NEAR(calibration.error_at(3, 2), expected / 2, 0.02);
}

// Forecasts the number of rows that it is shown, give or take a tenth at the band's ends.
class RowCounter : public Forecaster {
 public:
  void fit(const Series& series) override { fits.push_back(series.rows()); }
  std::optional<Forecast> predict(const Series& series, std::size_t steps,
                                  std::span<const double> quantiles) override {
    Forecast forecast{.first_time = series.time_of(series.rows()), .step_ms = series.step_ms, .values = {{}}};
    for (const double level : quantiles) {
      forecast.values[0].emplace_back(steps, static_cast<double>(series.rows()) + (level - 0.5) / 4.75);
    }
    return forecast;
  }
  std::vector<double> parameters() const override { return {}; }
  void restore(std::span<const double> /*parameters*/) override {}

  std::vector<std::size_t> fits;
};

TEST(Backtest, ShowsOnlyEarlierRowsAndScoresOnlyKnownOnes) {
  RowCounter counter;
  const Backtest backtest =
      run_backtest(counter, hourly({0, 1, 2, 3, 4, 5, kGap, 7}), {.steps = 2, .rows = 4});
  EXPECT_THAT(counter.fits, ElementsAre(4, 5, 6, 7));
  // Three first steps are right, and two second steps are one too low.
  EXPECT_EQ(backtest.outcomes, 5);
  const BacktestScore score = backtest.score.value_or(BacktestScore());
  EXPECT_DOUBLE_EQ(score.error, 0.4);
  EXPECT_DOUBLE_EQ(score.band_held, 0.6);
  EXPECT_DOUBLE_EQ(score.quantile_held, 0.6);
  EXPECT_NEAR(score.band_width, 0.2, 1e-9);
}

TEST(Backtest, FindsTheCalibratedBandHolding) {
  const Backtest backtest = run_backtest(*make_forecaster("sparse-gp"), noisy_days(260), {.rows = 120});
  EXPECT_NEAR(backtest.score.value_or(BacktestScore()).band_held, 0.95, 0.04);
}

// Compares a spread of the weights' slopes with central differences, from a random starting point.
void expect_true_slopes(Network network, const Lesson& lesson, std::size_t example) {
  constexpr double kNudge = 1e-6;
  Random random(2, "weights");
  for (double& weight : network.weights()) weight = 0.3 * (random.uniform() - 0.4);
  std::vector<double> slopes(network.weights().size());
  network.loss(lesson, example, slopes);
  std::size_t moving = 0;
  for (std::size_t index = 0; index < slopes.size(); index += 1 + slopes.size() / 400) {
    network.weights()[index] += kNudge;
    const double above = network.loss(lesson, example);
    network.weights()[index] -= 2 * kNudge;
    const double below = network.loss(lesson, example);
    network.weights()[index] += kNudge;
    EXPECT_NEAR(slopes[index], (above - below) / (2 * kNudge), 1e-6) << "weight " << index;
    moving += slopes[index] != 0 ? 1 : 0;
  }
  EXPECT_GE(moving, 8);
}

// The load repeats the second metric's noise two hours later.
Series heralded(std::size_t hours) {
  Random random(3, "herald");
  Series series = hourly(std::vector(hours, 50.0));
  std::vector<double>& herald = series.metrics.emplace_back();
  for (std::size_t hour = 0; hour < hours; ++hour) {
    herald.push_back(hour % 8 == 0 ? 40 * random.uniform() : herald.back());
    if (hour >= 2) series.metrics[0][hour] += herald[hour - 2];
  }
  return series;
}

template <typename Model>
Model present(std::optional<Model> model) {
  if (!model) throw std::logic_error("there is no model");
  return std::move(*model);
}

TEST(Starix, EveryBranchHasTheSlopesThatNudgingItsWeightsShows) {
  Series series = heralded(48);
  series.metrics.push_back(noisy_days(48).metrics[0]);
  series.metrics.push_back(scaled(noisy_days(48), -1).metrics[0]);
  series.metrics[0][38] = kGap;
  const Starix model =
      present(Starix::train(series, {.horizon = 4, .levels = {0.5, 0.9}, .outside = {1, 3}}, nullptr));
  for (const Branch branch : {kSeasonal, kTemporal, kAutoregressive, kExogenous}) {
    SCOPED_TRACE(kBranchNames[branch]);
    expect_true_slopes(model.network(branch), model.lesson(branch, series), 36);
  }
}

TEST(Starix, EachCalendarBranchAloneLearnsADailyWave) {
  for (const Branches& branches :
       {Branches{true, false, false, false}, Branches{false, true, false, false}}) {
    const Series series = noisy_days(240);
    const Starix model = present(Starix::train(series, {.levels = {0.5}, .branches = branches}, nullptr));
    const std::vector<double> path = model.predict(series, 24).at(0).at(0);
    for (std::size_t step = 0; step < 24; ++step) EXPECT_NEAR(path[step], daily_wave(240 + step), 5);
  }
}

TEST(Starix, ForecastsTheLoadFromAnOutsideSeries) {
  Series series = heralded(400);
  const Starix model = present(Starix::train(
      series, {.horizon = 1, .levels = {0.5}, .outside = {1}, .branches = {false, false, false, true}},
      nullptr));
  const auto after = [&](double herald) {
    std::fill(series.metrics[1].end() - 8, series.metrics[1].end(), herald);
    return model.predict(series, 1);
  };
  EXPECT_GT(after(35).at(0).at(0).at(0), after(5).at(0).at(0).at(0) + 15);
  EXPECT_THAT(after(5).at(1), testing::IsEmpty());
}

TEST(Network, StopsEarlyAndKeepsItsWeightsWhenHeldOutExamplesGetWorse) {
  Network network(1, {{.units = 1}});
  const Lesson lesson{.fill = [](std::size_t, std::span<double> input) { input[0] = 1; },
                      .loss =
                          [](std::size_t example, std::span<const double> output, std::span<double> slope) {
                            slope[0] = output[0] - (example == 0 ? 1 : -1);
                            return slope[0] * slope[0] / 2;
                          }};
  EXPECT_LT(network.train(lesson, {.examples = {0}, .held_out = {1}, .draws = 8192}), 4096);
  EXPECT_THAT(network.run(std::array{1.0}), ElementsAre(0));
  EXPECT_EQ(network.train(lesson, {.examples = {0}, .draws = 8192, .rate = 0.05, .decay = 0}), 8192);
  EXPECT_THAT(network.run(std::array{1.0}), ElementsAre(DoubleNear(1, 0.1)));
}

TEST(Periods, AreFoundInOrderOfStrengthAndNotInNoise) {
  Series series = noisy_days(997);
  std::vector<double> noise = series.metrics[0];
  for (std::size_t hour = 0; hour < noise.size(); ++hour) {
    noise[hour] -= daily_wave(hour);
    series.metrics[0][hour] += 8 * std::sin(angle_of(static_cast<Millis>(hour) * kHour, 9 * kHour));
  }
  series.metrics[0][500] = kGap;
  const std::vector<Millis> periods = strongest_periods({series.metrics[0], 0, kHour}, 6);
  ASSERT_EQ(periods.size(), 2);
  EXPECT_EQ(periods[0], kDay);
  EXPECT_NEAR(to_hours(periods[1]), 9, 0.02);
  EXPECT_THAT(strongest_periods({noise, 0, kHour}, 6), testing::IsEmpty());
}

TEST(PeakModel, HasTheSlopesThatNudgingItsWeightsShows) {
  const Lesson lesson{
      .fill = [](std::size_t,
                 std::span<double> input) { std::ranges::copy(std::array{0.5, -1.0, 2.0}, input.begin()); },
      .loss = [](std::size_t, std::span<const double> output,
                 std::span<double> slope) { return mixture_loss(output, 0.7, slope); }};
  const Layer beside{.kind = LayerKind::kReluBesideInput, .units = 4};
  expect_true_slopes(Network(3, {beside, beside, {.units = kMixtureOutputs}}), lesson, 0);
}

TEST(PeakModel, ItsQuantileHoldsOnLaterRowsAndItsWeightShiftsWhenTheLoadChanges) {
  Series series = noisy_days(600);
  Random random(4, "storm");
  for (std::size_t row = 560; row < 600; ++row) series.metrics[0][row] = 200 * random.uniform();
  const PeakModel model = present(PeakModel::train(first_rows(series, 360), {}, nullptr));
  PeakRecord record = kFreshRecord;
  int held = 0;
  for (std::size_t row = 360; row < 560; ++row) {
    model.judge(first_rows(series, row), record);
    const double upper = present(model.predict(first_rows(series, row), record)).quantile(0.8);
    EXPECT_NEAR(upper, daily_wave(row), 8);
    held += series.metrics[0][row] <= upper ? 1 : 0;
  }
  EXPECT_NEAR(held, 160, 20);
  for (std::size_t row = 560; row < 600; ++row) model.judge(first_rows(series, row), record);
  EXPECT_LT(record[0], 0.2);
  EXPECT_GT(present(model.predict(series, record)).quantile(0.95), 150);
}

}  // namespace
}  // namespace berth
