#include "predict/trees/boosting.h"

#include <fmt/core.h>
#include <xgboost/c_api.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <nlohmann/json.hpp>
#include <numbers>
#include <numeric>
#include <stdexcept>
#include <string>

#include "base/units.h"
#include "predict/load/quantiles.h"

namespace berth {
namespace {

// About a chi-squared statistic. Weaker splits are noise, and a weak prediction should do no harm.
constexpr double kLeastSplitGain = 8;

using Handle = std::unique_ptr<void, int (*)(void*)>;

void check(int status) {
  if (status != 0) throw std::runtime_error(std::string("XGBoost: ") + XGBGetLastError());
}

Handle to_matrix(const TrainingSet& rows) {
  const std::size_t count = rows.labels.size();
  DMatrixHandle raw = nullptr;
  check(XGDMatrixCreateFromMat_omp(rows.features.data(), count, rows.features.size() / count,
                                   std::numeric_limits<float>::quiet_NaN(), &raw, 1));
  Handle matrix(raw, XGDMatrixFree);
  check(XGDMatrixSetFloatInfo(raw, "label", rows.labels.data(), count));
  if (!rows.weights.empty()) check(XGDMatrixSetFloatInfo(raw, "weight", rows.weights.data(), count));
  return matrix;
}

// A leaf above the full depth is copied to every position below it.
void copy_node(const nlohmann::json& node, std::size_t position, std::span<Forest::Split> splits,
               std::span<float> leaves) {
  if (position >= splits.size()) {
    leaves[position - splits.size()] = node.at("leaf").get<float>();
    return;
  }
  const bool is_leaf = node.contains("leaf");
  if (!is_leaf) {
    // Features are named f0, f1 and so on.
    const auto feature = std::stoul(node.at("split").get<std::string>().substr(1));
    splits[position] = {static_cast<std::uint32_t>(feature), node.at("split_condition").get<float>()};
  }
  for (std::size_t side = 0; side < 2; ++side) {
    copy_node(is_leaf ? node : node.at("children").at(side), 2 * position + 1 + side, splits, leaves);
  }
}

Forest flatten(BoosterHandle booster, int depth, float base) {
  bst_ulong count = 0;
  const char** dumps = nullptr;
  check(XGBoosterDumpModelEx(booster, "", 0, "json", &count, &dumps));
  const std::size_t leaves = std::size_t{1} << depth;
  Forest forest{.depth = depth, .base = base};
  for (const char* dump : std::span(dumps, count)) {
    forest.splits.resize(forest.splits.size() + leaves - 1);
    forest.leaves.resize(forest.leaves.size() + leaves);
    copy_node(nlohmann::json::parse(dump), 0, std::span(forest.splits).last(leaves - 1),
              std::span(forest.leaves).last(leaves));
  }
  return forest;
}

void set(const Handle& booster, const char* name, const auto& value) {
  check(XGBoosterSetParam(booster.get(), name, fmt::format("{}", value).c_str()));
}

Handle new_booster(const Handle& matrix, const BoostingSettings& settings) {
  DMatrixHandle cached = matrix.get();
  BoosterHandle raw = nullptr;
  check(XGBoosterCreate(&cached, 1, &raw));
  Handle booster(raw, XGBoosterFree);
  set(booster, "nthread", 1);
  set(booster, "verbosity", 0);
  set(booster, "tree_method", "hist");
  set(booster, "max_depth", settings.depth);
  set(booster, "max_bin", settings.bins);
  set(booster, "gamma", kLeastSplitGain);
  set(booster, "eta", settings.learning_rate);
  return booster;
}

std::span<const float> margins(const Handle& booster, const Handle& matrix) {
  bst_ulong count = 0;
  const float* values = nullptr;
  check(XGBoosterPredict(booster.get(), matrix.get(), 1, 0, 1, &count, &values));
  return {values, count};
}

// XGBoost 1.7 has no quantile loss, so it is given gradients. They have a variance of 1, as has the hessian:
// a split's gain is then a chi-squared statistic, and a leaf's weight is its count of rows.
class RegressionLoss {
 public:
  explicit RegressionLoss(std::optional<double> level) : level_(level) {
    if (!level) return;
    deviation_ = std::sqrt(*level * (1 - *level));
    density_ =
        std::exp(-std::pow(normal_quantile(*level), 2) / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  }

  double best_constant(const std::vector<float>& labels) const {
    std::vector<double> sample(labels.begin(), labels.end());
    return level_ ? sample_quantile(sample, *level_) : sample_mean(sample);
  }

  // Leaves are clipped to two deviations of the errors.
  double longest_step() const { return 2 * density_ / deviation_; }

  // Returns what turns a leaf into a Newton step, were the errors normal.
  double differentiate(const std::vector<float>& labels, const std::vector<float>& fitted,
                       std::vector<float>& gradients) const {
    double loss = 0;
    for (std::size_t row = 0; row < labels.size(); ++row) {
      const double error = fitted[row] - labels[row];
      loss += level_ ? pinball_loss(*level_, fitted[row], labels[row]) : error * error;
      gradients[row] = static_cast<float>(level_ ? slope(error) : error);
    }
    loss = ratio(loss, labels.size());
    if (level_) return loss * deviation_ / (density_ * density_);
    const auto scale = static_cast<float>(std::sqrt(loss));
    if (scale == 0) return 0;
    for (float& gradient : gradients) gradient /= scale;
    return scale;
  }

 private:
  // Many labels may equal the quantile, as when runs end at a time limit.
  double slope(double error) const {
    const double level = level_.value_or(0);
    return error == 0 ? 0 : ((error > 0 ? 1 : 0) - level) / deviation_;
  }

  std::optional<double> level_;
  double deviation_ = 1;
  double density_ = 1;
};

}  // namespace

Forest fit_classifier(const TrainingSet& rows, const BoostingSettings& settings) {
  const double prior = std::inner_product(rows.labels.begin(), rows.labels.end(), rows.weights.begin(), 0.0) /
                       std::accumulate(rows.weights.begin(), rows.weights.end(), 0.0);
  const Handle matrix = to_matrix(rows);
  const Handle booster = new_booster(matrix, settings);
  set(booster, "objective", "binary:logistic");
  set(booster, "base_score", prior);
  // With rare labels, an unbounded first step overshoots so far that later trees cannot mend it.
  set(booster, "max_delta_step", 3);
  for (int round = 0; round < settings.trees; ++round)
    check(XGBoosterUpdateOneIter(booster.get(), round, matrix.get()));
  return flatten(booster.get(), settings.depth, static_cast<float>(std::log(prior / (1 - prior))));
}

Forest fit_regressor(const TrainingSet& rows, std::optional<double> level, const BoostingSettings& settings) {
  constexpr int kLeastLeafRows = 20;
  const RegressionLoss loss(level);
  const auto base = static_cast<float>(loss.best_constant(rows.labels));
  if (rows.features.empty()) return {.base = base};

  const Handle matrix = to_matrix(rows);
  const Handle booster = new_booster(matrix, settings);
  set(booster, "base_score", 0);
  set(booster, "min_child_weight", kLeastLeafRows);
  set(booster, "max_delta_step", loss.longest_step());
  const std::size_t count = rows.labels.size();
  std::vector<float> fitted(count, base);
  std::vector<float> gradients(count);
  std::vector<float> hessians(count, 1);
  std::vector<float> before(count);
  std::vector<float> scales;
  for (bool has_split = true; has_split && std::ssize(scales) < settings.trees;) {
    constexpr float kRounding = 1e-4F;
    scales.push_back(static_cast<float>(loss.differentiate(rows.labels, fitted, gradients)));
    check(XGBoosterBoostOneIter(booster.get(), matrix.get(), gradients.data(), hessians.data(), count));
    const std::span<const float> after = margins(booster, matrix);
    const float first_leaf = after[0] - before[0];
    has_split = false;
    for (std::size_t row = 0; row < count; ++row) {
      const float leaf = after[row] - before[row];
      has_split = has_split || std::abs(leaf - first_leaf) > kRounding;
      fitted[row] += scales.back() * leaf;
      before[row] = after[row];
    }
  }
  Forest forest = flatten(booster.get(), settings.depth, base);
  for (std::size_t leaf = 0; leaf < forest.leaves.size(); ++leaf)
    forest.leaves[leaf] *= scales[leaf >> settings.depth];
  return forest;
}

}  // namespace berth
