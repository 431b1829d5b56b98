// Both solvers share this file because each file that includes Eigen is slow to compile.
#include "predict/load/gp/solver.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numbers>

namespace berth {
namespace {

using Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using Ages = std::span<const std::size_t>;

// As a share of the variance. It keeps inducing points that a period makes equal from being singular.
constexpr double kJitter = 1e-7;
// Neighbouring samples keep their exact covariance within blocks. The forecast joins the latest block.
constexpr std::size_t kLatestBlock = 96;
constexpr std::size_t kBlock = 24;

Eigen::Map<const Vector> as_vector(std::span<const double> values) {
  return {values.data(), std::ssize(values)};
}

Matrix covariances(std::span<const double> by_lag, Ages rows, Ages columns) {
  Matrix matrix(std::ssize(rows), std::ssize(columns));
  double* cell = matrix.data();
  for (const std::size_t column : columns) {
    for (const std::size_t row : rows) *cell++ = by_lag[row > column ? row - column : column - row];
  }
  return matrix;
}

// Between samples and the future, which may lie too far ahead for a table.
Matrix covariances_ahead(const Kernel& kernel, Millis step_ms, Ages rows, Ages leads) {
  const std::size_t nearest = leads.front();
  std::vector<double> by_lag(std::ranges::max(rows) + leads.back() - nearest + 1);
  for (std::size_t lag = 0; lag < by_lag.size(); ++lag) {
    const double hours = static_cast<double>(nearest + lag) * to_hours(step_ms);
    by_lag[lag] = kernel.periodic(hours) + kernel.rbf(hours);
  }
  Matrix matrix(std::ssize(rows), std::ssize(leads));
  double* cell = matrix.data();
  for (const std::size_t lead : leads) {
    for (const std::size_t row : rows) *cell++ = by_lag[row + lead - nearest];
  }
  return matrix;
}

// L, where L L' is a given matrix plus `added` on its diagonal.
class Cholesky {
 public:
  Cholesky(Matrix matrix, double added) : lower_(std::move(matrix)) {
    lower_.diagonal().array() += added;
    exists_ = Eigen::LLT<Eigen::Ref<Matrix>>(lower_).info() == Eigen::Success;
  }

  bool exists() const { return exists_; }
  double log_determinant() const { return 2 * lower_.diagonal().array().log().sum(); }

  // Multiply by L⁻¹ and by its transpose.
  Matrix whitened(Matrix columns) const {
    lower_.triangularView<Eigen::Lower>().solveInPlace(columns);
    return columns;
  }
  Matrix whitened_back(Matrix columns) const {
    lower_.transpose().triangularView<Eigen::Upper>().solveInPlace(columns);
    return columns;
  }

 private:
  Matrix lower_;
  bool exists_ = false;
};

LinearFilter filter_from(const Kernel& kernel, const Matrix& ahead, const Matrix& weights) {
  LinearFilter filter{.weights = {weights.data(), weights.data() + weights.size()}};
  const double prior = kernel.rbf(0) + kernel.periodic(0);
  for (Index lead = 0; lead < ahead.cols(); ++lead) {
    const double unexplained = std::max(0.0, prior - ahead.col(lead).dot(weights.col(lead)));
    filter.deviations.push_back(std::sqrt(unexplained + kernel.noise_variance()));
  }
  return filter;
}

class ExactSolver : public GpSolver {
 public:
  explicit ExactSolver(Grid grid) : grid_(std::move(grid)) {}

  std::optional<Evidence> evidence(const Kernel& kernel, std::span<const double> values) const override {
    const Cholesky factor = factorise(kernel);
    if (!factor.exists()) return std::nullopt;
    return Evidence{.misfit = factor.whitened(as_vector(values)).squaredNorm(),
                    .log_determinant = factor.log_determinant(),
                    .samples = values.size()};
  }

  std::optional<LinearFilter> filter(const Kernel& kernel, Ages leads) const override {
    const Cholesky factor = factorise(kernel);
    if (!factor.exists()) return std::nullopt;
    const Matrix ahead = covariances_ahead(kernel, grid_.step_ms, grid_.ages, leads);
    return filter_from(kernel, ahead, factor.whitened_back(factor.whitened(ahead)));
  }

 private:
  Cholesky factorise(const Kernel& kernel) const {
    const LagTable table(kernel, grid_.step_ms, grid_.ages.back());
    return {covariances(table.whole, grid_.ages, grid_.ages), kernel.noise_variance()};
  }

  Grid grid_;
};

// The covariance is V'V + D. V has a row per inducing point, and the block-diagonal D restores what
// V'V misses among neighbours. Woodbury's identity then inverts it through the m by m core, I + V D⁻¹ V'.
class SparseSolver : public GpSolver {
 public:
  SparseSolver(Grid grid, const Kernel& kernel, std::size_t inducing_points) : grid_(std::move(grid)) {
    // Points further apart than the RBF's length cannot follow it, and it would only blur their view of
    // the periodic terms. Then the blocks alone carry it.
    const double spacing_hours = to_hours(grid_.step_ms) * ratio(grid_.ages.back(), inducing_points);
    induces_rbf_ = kernel.rbf_hours >= spacing_hours;
    const LagTable table(kernel, grid_.step_ms, grid_.ages.back());
    inducing_ = choose_inducing_ages(grid_.ages, induced(table), inducing_points);
  }

  std::optional<Evidence> evidence(const Kernel& kernel, std::span<const double> values) const override {
    const std::optional<Factors> factors = factorise(kernel);
    if (!factors) return std::nullopt;
    const Matrix white = by_blocks(factors->blocks, as_vector(values), &Cholesky::whitened);
    const Matrix explained = factors->core.whitened(product(factors->white_basis, white));
    Evidence evidence{.misfit = white.squaredNorm() - explained.squaredNorm(),
                      .log_determinant = factors->core.log_determinant(),
                      .samples = values.size()};
    for (const Cholesky& block : factors->blocks) evidence.log_determinant += block.log_determinant();
    return evidence;
  }

  std::optional<LinearFilter> filter(const Kernel& kernel, Ages leads) const override {
    const std::optional<Factors> factors = factorise(kernel);
    if (!factors) return std::nullopt;
    Kernel induced_kernel = kernel;
    if (!induces_rbf_) induced_kernel.rbf_deviation = 0;
    const Matrix future_basis =
        factors->inducing.whitened(covariances_ahead(induced_kernel, grid_.step_ms, inducing_, leads));
    Matrix ahead = factors->basis.transpose() * future_basis;
    const Ages latest = block_at(0);
    ahead.topRows(std::ssize(latest)) = covariances_ahead(kernel, grid_.step_ms, latest, leads);

    Matrix white = by_blocks(factors->blocks, ahead, &Cholesky::whitened);
    const Matrix explained = factors->core.whitened(product(factors->white_basis, white));
    white.noalias() -= factors->white_basis * factors->core.whitened_back(explained);
    return filter_from(kernel, ahead, by_blocks(factors->blocks, white, &Cholesky::whitened_back));
  }

 private:
  struct Factors {
    Cholesky inducing;
    Matrix basis;                  // V
    std::vector<Cholesky> blocks;  // Of D.
    Matrix white_basis;            // V', whitened by the blocks.
    Cholesky core;
  };

  static Matrix product(const Matrix& transposed, const Matrix& right) {
    return transposed.transpose() * right;
  }

  const std::vector<double>& induced(const LagTable& table) const {
    return induces_rbf_ ? table.whole : table.periodic;
  }

  // Empty past the last.
  Ages block_at(std::size_t first) const {
    const Ages rest = Ages(grid_.ages).subspan(first);
    return rest.first(std::min(rest.size(), first == 0 ? kLatestBlock : kBlock));
  }

  Matrix by_blocks(const std::vector<Cholesky>& blocks, Matrix columns,
                   Matrix (Cholesky::*apply)(Matrix) const) const {
    Index first = 0;
    for (const Cholesky& block : blocks) {
      const Index size = std::ssize(block_at(first));
      columns.middleRows(first, size) = (block.*apply)(columns.middleRows(first, size));
      first += size;
    }
    return columns;
  }

  std::optional<Factors> factorise(const Kernel& kernel) const {
    const LagTable table(kernel, grid_.step_ms, grid_.ages.back());
    const std::vector<double>& low_rank = induced(table);
    Cholesky inducing(covariances(low_rank, inducing_, inducing_), kJitter * low_rank.front());
    if (!inducing.exists()) return std::nullopt;
    Matrix basis = inducing.whitened(covariances(low_rank, inducing_, grid_.ages));
    Matrix white_basis = basis.transpose();

    std::vector<Cholesky> blocks;
    for (Index first = 0; first < basis.cols(); first += std::ssize(block_at(first))) {
      const Ages ages = block_at(first);
      Matrix missed = covariances(table.whole, ages, ages);
      missed.selfadjointView<Eigen::Lower>().rankUpdate(white_basis.middleRows(first, std::ssize(ages)), -1);
      if (!blocks.emplace_back(std::move(missed), kernel.noise_variance()).exists()) return std::nullopt;
    }
    white_basis = by_blocks(blocks, std::move(white_basis), &Cholesky::whitened);
    Matrix gram = Matrix::Zero(basis.rows(), basis.rows());
    gram.selfadjointView<Eigen::Lower>().rankUpdate(white_basis.transpose());
    Cholesky core(std::move(gram), 1);
    if (!core.exists()) return std::nullopt;
    return Factors{std::move(inducing), std::move(basis), std::move(blocks), std::move(white_basis),
                   std::move(core)};
  }

  Grid grid_;
  bool induces_rbf_ = false;
  std::vector<std::size_t> inducing_;  // Ages.
};

}  // namespace

double Evidence::log_likelihood(double scale) const {
  return -(misfit / scale + log_determinant +
           static_cast<double>(samples) * std::log(2 * std::numbers::pi * scale)) /
         2;
}

std::vector<double> LinearFilter::means(std::span<const double> values) const {
  std::vector<double> means(deviations.size());
  for (std::size_t lead = 0; lead < means.size(); ++lead) {
    const auto row = std::span(weights).subspan(lead * values.size(), values.size());
    means[lead] = as_vector(row).dot(as_vector(values));
  }
  return means;
}

std::unique_ptr<GpSolver> exact_solver(const Grid& grid) { return std::make_unique<ExactSolver>(grid); }

std::unique_ptr<GpSolver> sparse_solver(const Grid& grid, const Kernel& kernel, std::size_t inducing_points) {
  // One block is exact already.
  if (grid.ages.size() <= kLatestBlock) return exact_solver(grid);
  return std::make_unique<SparseSolver>(grid, kernel, inducing_points);
}

std::vector<std::size_t> choose_inducing_ages(Ages ages, std::span<const double> covariance_by_lag,
                                              std::size_t count) {
  // A normal value's entropy is half the logarithm of its variance plus a constant, so the greedy
  // choice is the pivot of a Cholesky factorisation.
  const double jitter = kJitter * covariance_by_lag.front();
  Vector variances = Vector::Constant(std::ssize(ages), covariance_by_lag.front());
  Matrix factor(std::ssize(ages), static_cast<Index>(std::min(count, ages.size())));
  std::vector<std::size_t> chosen;
  for (Index done = 0; done < factor.cols(); ++done) {
    const Index pivot = std::max_element(variances.begin(), variances.end()) - variances.begin();
    chosen.push_back(ages[pivot]);
    Vector column = covariances(covariance_by_lag, ages, ages.subspan(pivot, 1));
    column.noalias() -= factor.leftCols(done) * factor.row(pivot).head(done).transpose();
    factor.col(done) = column / std::sqrt(std::max(variances[pivot], 0.0) + jitter);
    variances -= factor.col(done).cwiseAbs2();
    variances[pivot] = -covariance_by_lag.front();
  }
  return chosen;
}

}  // namespace berth
