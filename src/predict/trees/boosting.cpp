#include "predict/trees/boosting.h"

#include <fmt/core.h>
#include <xgboost/c_api.h>

#include <cmath>
#include <limits>
#include <memory>
#include <nlohmann/json.hpp>
#include <numeric>
#include <stdexcept>
#include <string>

namespace berth {
namespace {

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
  check(XGDMatrixSetFloatInfo(raw, "weight", rows.weights.data(), count));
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

}  // namespace

Forest fit_classifier(const TrainingSet& rows, const BoostingSettings& settings) {
  const double prior = std::inner_product(rows.labels.begin(), rows.labels.end(), rows.weights.begin(), 0.0) /
                       std::accumulate(rows.weights.begin(), rows.weights.end(), 0.0);
  const Handle matrix = to_matrix(rows);
  DMatrixHandle cached = matrix.get();
  BoosterHandle raw = nullptr;
  check(XGBoosterCreate(&cached, 1, &raw));
  const Handle booster(raw, XGBoosterFree);

  const auto set = [raw](const char* name, const auto& value) {
    check(XGBoosterSetParam(raw, name, fmt::format("{}", value).c_str()));
  };
  set("nthread", 1);
  set("verbosity", 0);
  set("objective", "binary:logistic");
  set("tree_method", "hist");
  set("base_score", prior);
  set("max_depth", settings.depth);
  set("max_bin", settings.bins);
  set("gamma", settings.min_split_gain);
  set("eta", settings.learning_rate);
  // With rare labels, an unbounded first step overshoots so far that later trees cannot mend it.
  set("max_delta_step", 3);
  for (int round = 0; round < settings.trees; ++round)
    check(XGBoosterUpdateOneIter(raw, round, matrix.get()));
  return flatten(raw, settings.depth, static_cast<float>(std::log(prior / (1 - prior))));
}

}  // namespace berth
