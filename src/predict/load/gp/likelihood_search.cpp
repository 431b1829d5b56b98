#include "predict/load/gp/likelihood_search.h"

#include <nlopt.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <exception>
#include <limits>
#include <memory>

#include "base/error.h"

namespace berth {
namespace {

// The logarithms of each term's deviation, relative to the noise, and of its length. The best overall
// scale has a closed form, which saves the search a dimension.
using Point = std::array<double, 6>;

// The upper bound keeps covariances well conditioned. Under the lower one a term would have no effect
// on the likelihood, and a later search could not bring it back.
constexpr double kLeastSignal = 0.1;
constexpr double kMostSignal = 300;
constexpr double kShortestPeriodic = 0.1;
constexpr double kLongestPeriodic = 5;
constexpr double kLongestRbfSteps = 2000;
constexpr double kFirstStride = 0.5;
constexpr double kTolerance = 0.02;

Point logarithms(Point point) {
  for (double& value : point) value = std::log(value);
  return point;
}

Point point_of(const Kernel& kernel) {
  const double noise = kernel.noise_deviation;
  return logarithms({kernel.rbf_deviation / noise, kernel.rbf_hours, kernel.daily_deviation / noise,
                     kernel.daily_length, kernel.weekly_deviation / noise, kernel.weekly_length});
}

Kernel kernel_at(const double* point, double noise) {
  return {.rbf_deviation = noise * std::exp(point[0]),
          .rbf_hours = std::exp(point[1]),
          .daily_deviation = noise * std::exp(point[2]),
          .daily_length = std::exp(point[3]),
          .weekly_deviation = noise * std::exp(point[4]),
          .weekly_length = std::exp(point[5]),
          .noise_deviation = noise};
}

struct Search {
  const GpSolver& solver;
  const Window& window;
  Kernel best;
  double least_cost = std::numeric_limits<double>::infinity();
  std::exception_ptr failure;

  // The negative log likelihood per sample.
  double cost(const double* point) {
    // Far worse than any real cost, which is about 1.4 for pure noise.
    constexpr double kUnusable = 100;
    const std::optional<Evidence> evidence = solver.evidence(kernel_at(point, 1), window.values);
    if (!evidence || !(evidence->misfit > 0)) return kUnusable;
    const double scale = ratio(evidence->misfit, evidence->samples);
    const double found = -ratio(evidence->log_likelihood(scale), evidence->samples);
    if (found < least_cost) {
      least_cost = found;
      best = kernel_at(point, std::sqrt(scale));
    }
    return found;
  }
};

// An exception may not pass through NLopt's C frames.
double objective(unsigned /*size*/, const double* point, double* /*gradient*/, void* data) {
  auto& search = *static_cast<Search*>(data);
  try {
    return search.cost(point);
  } catch (...) {
    search.failure = std::current_exception();
    return 0;
  }
}

}  // namespace

Kernel most_likely_kernel(const GpSolver& solver, const Window& window, const Kernel& start,
                          int evaluations) {
  const double step_hours = to_hours(window.grid.step_ms);
  const Point lower = logarithms(
      {kLeastSignal, step_hours, kLeastSignal, kShortestPeriodic, kLeastSignal, kShortestPeriodic});
  const Point upper = logarithms({kMostSignal, kLongestRbfSteps * step_hours, kMostSignal, kLongestPeriodic,
                                  kMostSignal, kLongestPeriodic});
  Point point = point_of(start);
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    point[axis] = std::clamp(point[axis], lower[axis], upper[axis]);
  }

  const std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> optimiser(
      nlopt_create(NLOPT_LN_BOBYQA, static_cast<unsigned>(point.size())), nlopt_destroy);
  ensure(optimiser != nullptr, "NLopt starts");
  Search search{.solver = solver, .window = window, .best = start};
  nlopt_set_min_objective(optimiser.get(), objective, &search);
  nlopt_set_lower_bounds(optimiser.get(), lower.data());
  nlopt_set_upper_bounds(optimiser.get(), upper.data());
  nlopt_set_initial_step1(optimiser.get(), kFirstStride);
  nlopt_set_xtol_abs1(optimiser.get(), kTolerance);
  nlopt_set_maxeval(optimiser.get(), evaluations);
  double cost = 0;
  // However the search ends, the best point that it tried stands.
  const nlopt_result result = nlopt_optimize(optimiser.get(), point.data(), &cost);
  if (search.failure) std::rethrow_exception(search.failure);
  ensure(result != NLOPT_INVALID_ARGS, "NLopt accepts the search");
  return search.best;
}

}  // namespace berth
