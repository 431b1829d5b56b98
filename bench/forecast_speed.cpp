// Times the forecasters from inside, which no command can. bench/forecast.py runs it and reads its JSON.
// Usage: forecast_speed solvers|models SERIES.csv
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <functional>
#include <numeric>

#include "base/error.h"
#include "formats/series/series_reader.h"
#include "predict/load/forecaster.h"
#include "predict/load/gp/gap_filling.h"
#include "predict/load/gp/likelihood_search.h"
#include "predict/load/gp/sizes.h"

namespace berth {
namespace {

constexpr std::size_t kPoints = 4000;
constexpr std::size_t kSteps = 12;
constexpr std::size_t kOrigins = 2000;
constexpr std::size_t kRowsBetweenFits = 288;

// Of processor time, which other work on the machine disturbs less.
double median_seconds(std::size_t repeats, const std::function<void()>& work) {
  std::vector<double> seconds;
  for (std::size_t done = 0; done < repeats; ++done) {
    const std::clock_t began = std::clock();
    work();
    seconds.push_back(ratio(std::clock() - began, CLOCKS_PER_SEC));
  }
  std::ranges::sort(seconds);
  return seconds[repeats / 2];
}

// One likelihood and one forecast, from nothing, and the error of such forecasts from the next rows.
std::string solver_json(const Samples& samples, const Kernel& kernel, bool sparse) {
  const Window window = window_of(samples.first(kPoints), kPoints);
  std::vector<std::size_t> leads(kSteps);
  std::iota(leads.begin(), leads.end(), 1);
  LinearFilter filter;
  const double seconds = median_seconds(sparse ? 9 : 1, [&] {
    const auto solver =
        sparse ? sparse_solver(window.grid, kernel, kInducingPoints) : exact_solver(window.grid);
    ensure(solver->evidence(kernel, window.values).has_value(), "the likelihood exists");
    filter = solver->filter(kernel, leads).value_or(LinearFilter());
  });
  ensure(filter.deviations.size() == kSteps, "the filter exists");

  double error = 0;
  for (std::size_t rows = kPoints; rows < kPoints + kOrigins; ++rows) {
    const Window latest = window_of(samples.first(rows).last(kPoints), kPoints);
    const std::vector<double> means = filter.means(latest.values);
    for (std::size_t step = 0; step < kSteps; ++step) {
      error += std::abs(latest.mean + latest.deviation * means[step] - samples.values[rows + step]);
    }
  }
  return fmt::format(R"({{"seconds": {}, "mean_error": {}}})", seconds, ratio(error, kOrigins * kSteps));
}

void compare_solvers(const Series& series) {
  // Every origin must have the same grid.
  const std::vector<double> load =
      with_minor_gaps_filled({series.metrics.front(), series.begin, series.step_ms});
  const Samples samples{load, series.begin, series.step_ms};
  const std::size_t needed = kPoints + kOrigins + kSteps;
  if (samples.size() < needed || !std::ranges::all_of(samples.first(needed).values, is_known)) {
    throw InputError(fmt::format("the series needs {} rows without a gap", needed));
  }
  const Window window = window_of(samples.first(kPoints), kPoints);
  Kernel kernel;
  for (int search = 0; search < kFirstSearches; ++search) {
    kernel = most_likely_kernel(*sparse_solver(window.grid, kernel, kInducingPoints), window, kernel,
                                kEvaluationsPerSearch);
  }
  fmt::print(R"({{"exact": {}, "sparse": {}}})", solver_json(samples, kernel, false),
             solver_json(samples, kernel, true));
}

Series week_from(const Series& series, std::size_t first) {
  const auto rows = std::span(series.metrics.front()).subspan(first, kSparseGpSamples);
  return {.begin = series.time_of(first), .step_ms = series.step_ms, .metrics = {{rows.begin(), rows.end()}}};
}

void time_models(const Series& series) {
  constexpr std::size_t kRefits = 5;
  constexpr std::size_t kCalls = 1000;
  constexpr std::array kLevels{0.5, 0.95};
  if (series.rows() < kSparseGpSamples + kRefits * kRowsBetweenFits)
    throw InputError("the series is too short");
  std::vector<std::string> entries;
  for (const ForecasterInfo& info : forecasters()) {
    const auto forecaster = info.make({});
    std::size_t fits = 0;
    const auto fit = [&] { forecaster->fit(week_from(series, kRowsBetweenFits * fits++)); };
    const double first_fit = median_seconds(1, fit);
    const double refit = median_seconds(kRefits, fit);
    const Series week = week_from(series, 0);
    const double calls = median_seconds(5, [&] {
      for (std::size_t call = 0; call < kCalls; ++call) forecaster->predict(week, kSteps, kLevels);
    });
    entries.push_back(fmt::format(R"("{}": {{"first_fit_s": {}, "refit_s": {}, "predict_s": {}}})", info.name,
                                  first_fit, refit, calls / kCalls));
  }
  fmt::print("{{{}}}", fmt::join(entries, ", "));
}

}  // namespace
}  // namespace berth

int main(int count, char** words) {
  try {
    if (count != 3) throw berth::InputError("usage: forecast_speed solvers|models SERIES.csv");
    std::vector<std::string> warnings;
    const berth::Series series = berth::read_series(words[2], warnings).series;
    (std::string_view(words[1]) == "solvers" ? berth::compare_solvers : berth::time_models)(series);
    return 0;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
