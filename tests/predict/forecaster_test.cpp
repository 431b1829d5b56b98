#include "predict/load/forecaster.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "predict/load/backtest.h"
#include "predict/load/calibration.h"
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

}  // namespace
}  // namespace berth
