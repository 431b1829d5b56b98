// The linear algebra of Gaussian-process regression on one grid, exact or sparse.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "predict/load/gp/kernel.h"
#include "predict/load/gp/window.h"

namespace berth {

// The parts of the marginal likelihood of samples y with covariance K.
struct Evidence {
  double misfit = 0;  // y' K⁻¹ y
  double log_determinant = 0;
  std::size_t samples = 0;

  // With K multiplied by `scale`.
  double log_likelihood(double scale = 1) const;
};

// The posterior mean is linear in the samples, and its deviation does not depend on them.
struct LinearFilter {
  std::vector<double> weights;     // By lead, then sample.
  std::vector<double> deviations;  // By lead, with the noise.

  std::vector<double> means(std::span<const double> values) const;
};

// Results are absent if rounding leaves a covariance without a Cholesky factor.
class GpSolver {
 public:
  virtual ~GpSolver() = default;

  virtual std::optional<Evidence> evidence(const Kernel& kernel, std::span<const double> values) const = 0;
  // `leads` is not empty.
  virtual std::optional<LinearFilter> filter(const Kernel& kernel,
                                             std::span<const std::size_t> leads) const = 0;
};

// O(n³).
std::unique_ptr<GpSolver> exact_solver(const Grid& grid);

// O(m²n), through m inducing points that are chosen for `kernel` and then kept, so that the likelihood
// is smooth in the parameters.
std::unique_ptr<GpSolver> sparse_solver(const Grid& grid, const Kernel& kernel, std::size_t inducing_points);

// Greedily, the `count` ages whose values have the most differential entropy given those before them.
std::vector<std::size_t> choose_inducing_ages(std::span<const std::size_t> ages,
                                              std::span<const double> covariance_by_lag, std::size_t count);

}  // namespace berth
