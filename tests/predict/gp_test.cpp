#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdio>
#include <iterator>
#include <sstream>
#include <utility>

#include "predict/load/gp/gap_filling.h"
#include "predict/load/gp/likelihood_search.h"
#include "predict/made_up_load.h"
#include "support/temp_dir.h"

namespace berth {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

const std::vector<std::size_t> kLeads{1, 2, 3, 12, 40};

Samples samples_of(const Series& series) { return {series.metrics.front(), series.begin, series.step_ms}; }

Window gapped_window(std::size_t hours) {
  Series series = noisy_days(hours);
  for (const std::size_t row : {7, 30, 31, 32, 33, 34, 90}) series.metrics[0][row] = kGap;
  return window_of(samples_of(series), hours);
}

// The log marginal likelihood, then each lead's mean and deviation.
std::vector<double> answers(const GpSolver& solver, const Kernel& kernel, const Window& window) {
  std::vector<double> found{solver.evidence(kernel, window.values).value_or(Evidence()).log_likelihood()};
  const LinearFilter filter = solver.filter(kernel, kLeads).value_or(LinearFilter());
  const std::vector<double> means = filter.means(window.values);
  for (std::size_t lead = 0; lead < means.size(); ++lead) {
    found.insert(found.end(), {means[lead], filter.deviations[lead]});
  }
  return found;
}

std::vector<double> sklearn_answers(const Kernel& kernel, const Window& window) {
  const double step_hours = to_hours(window.grid.step_ms);
  std::vector<double> hours;
  for (const std::size_t age : window.grid.ages) hours.push_back(-step_hours * static_cast<double>(age));
  std::vector<double> ahead;
  for (const std::size_t lead : kLeads) ahead.push_back(step_hours * static_cast<double>(lead));
  const TempDir dir;
  const auto question = dir.write(
      "question", fmt::format("{} {} {} {} {} {} {}\n{}\n{}\n{}\n", kernel.rbf_deviation, kernel.rbf_hours,
                              kernel.daily_deviation, kernel.daily_length, kernel.weekly_deviation,
                              kernel.weekly_length, kernel.noise_deviation, fmt::join(hours, " "),
                              fmt::join(window.values, " "), fmt::join(ahead, " ")));
  // Debian's scikit-learn, which another python3 on the path would not see.
  const std::string command = fmt::format("/usr/bin/python3 -B '{}' <'{}' >'{}'", BERTH_SKLEARN_GP,
                                          question.string(), (dir / "answer").string());
  FILE* const python = popen(command.c_str(), "r");
  EXPECT_TRUE(python != nullptr && pclose(python) == 0) << command;
  std::istringstream answer(dir.read("answer"));
  return {std::istream_iterator<double>(answer), {}};
}

TEST(ExactGp, MatchesScikitLearn) {
  Window window = gapped_window(200);
  window.grid.step_ms = 45 * kMinute;
  const auto solver = exact_solver(window.grid);
  for (const Kernel& kernel : {Kernel(), most_likely_kernel(*solver, window, Kernel(), 20)}) {
    const std::vector<double> expected = sklearn_answers(kernel, window);
    ASSERT_EQ(expected.size(), 1 + 2 * kLeads.size());
    EXPECT_THAT(answers(*solver, kernel, window), Pointwise(DoubleNear(1e-6), expected));
  }
}

TEST(SparseGp, IsExactWhenEverySampleInduces) {
  const Window window = gapped_window(170);
  const Kernel kernel{.rbf_hours = 3};
  EXPECT_THAT(answers(*sparse_solver(window.grid, kernel, 170), kernel, window),
              Pointwise(DoubleNear(1e-3), answers(*exact_solver(window.grid), kernel, window)));
}

TEST(SparseGp, ForecastsCloseToTheExactOneFromFewPoints) {
  const Window window = gapped_window(300);
  const auto sparse = answers(*sparse_solver(window.grid, Kernel(), 32), Kernel(), window);
  const auto exact = answers(*exact_solver(window.grid), Kernel(), window);
  EXPECT_NEAR(sparse.front() / exact.front(), 1, 0.05);
  EXPECT_THAT(std::vector(sparse.begin() + 1, sparse.end()),
              Pointwise(DoubleNear(0.02), std::vector(exact.begin() + 1, exact.end())));
}

TEST(SparseGp, InducesWhereLeastIsKnown) {
  const std::vector<std::size_t> ages{0, 1, 2, 3, 4, 5, 6, 7, 8};
  const LagTable table({.rbf_hours = 5, .daily_deviation = 0, .weekly_deviation = 0}, kHour, 8);
  EXPECT_THAT(choose_inducing_ages(ages, table.whole, 3), ElementsAre(0, 8, 4));
}

TEST(LikelihoodSearch, FindsTheDailyTermAndTheNoise) {
  const Window window = gapped_window(120);
  const auto solver = exact_solver(window.grid);
  const Kernel found = most_likely_kernel(*solver, window, Kernel(), 80);
  EXPECT_GT(answers(*solver, found, window).front(), answers(*solver, Kernel(), window).front() + 50);
  EXPECT_GT(found.daily_deviation, 5 * found.rbf_deviation);
  // Uniform noise of ±3 has a deviation of √3.
  EXPECT_NEAR(found.noise_deviation * window.deviation, std::numbers::sqrt3, 0.3);
}

TEST(Window, SkipsGapsAndStandardises) {
  const Window window = window_of(samples_of(hourly({10, kGap, 30})), 8);
  EXPECT_THAT(window.grid.ages, ElementsAre(0, 2));
  EXPECT_THAT(window.values, ElementsAre(1, -1));
  EXPECT_EQ(window.mean, 20);
  EXPECT_EQ(window.deviation, 10);
}

TEST(Window, KeepsTheLatestRowsAndThinsTheRest) {
  EXPECT_THAT(window_of(samples_of(noisy_days(62)), 8).grid.ages, ElementsAre(0, 1, 11, 21, 31, 41, 51, 61));
}

TEST(Window, SeldomChangesItsReachAsRowsArrive) {
  const std::vector<double> load(2016);
  std::size_t changes = 0;
  std::size_t last = 0;
  for (std::size_t rows = 1; rows <= load.size(); ++rows) {
    const std::size_t reach = window_reach(Samples{load, 0, 5 * kMinute}.first(rows), 2016);
    ASSERT_LE(reach, rows);
    ASSERT_GE(8 * reach, 7 * rows);
    changes += std::exchange(last, reach) != reach ? 1 : 0;
  }
  EXPECT_LT(changes, 80);
  EXPECT_EQ(last, 2016);
}

TEST(GapFilling, BridgesShortGapsAndBorrowsADayForOldOnes) {
  Series series = noisy_days(200);
  std::vector<double>& load = series.metrics[0];
  for (const std::size_t row : {50, 51, 52, 53, 180, 181, 182, 183, 197}) load[row] = kGap;
  const std::vector<double> filled = with_minor_gaps_filled(samples_of(series));
  EXPECT_EQ(filled[51], load[51 - 24]);
  EXPECT_DOUBLE_EQ(filled[197], (load[196] + load[198]) / 2);
  EXPECT_TRUE(std::isnan(filled[181]));
}

TEST(GapFilling, LeavesASeriesThatIsLargelyMissing) {
  EXPECT_TRUE(std::isnan(with_minor_gaps_filled(samples_of(hourly({1, kGap, 3})))[1]));
}

}  // namespace
}  // namespace berth
