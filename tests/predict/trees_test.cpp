#include <gtest/gtest.h>

#include <array>

#include "base/random.h"
#include "predict/trees/boosting.h"

namespace berth {
namespace {

TEST(Boosting, FlattenedTreesRecoverTheChancesThatMadeTheData) {
  const auto truth = [](float first, float second) {
    if (first == kMissingFeature) return 0.5;
    return first > 4 && second < 3 ? 0.9 : 0.1;
  };
  Random random(1, "test");
  TrainingSet rows;
  for (int row = 0; row < 6000; ++row) {
    const float first = random.chance(0.2) ? kMissingFeature : static_cast<float>(random.below(10));
    const auto second = static_cast<float>(random.below(6));
    rows.features.insert(rows.features.end(), {first, second});
    rows.labels.push_back(random.chance(truth(first, second)) ? 1 : 0);
    rows.weights.push_back(1);
  }
  const Forest forest = fit_classifier(rows, {});
  for (const auto& row : {std::array{5.0F, 2.0F}, {4.0F, 2.0F}, {5.0F, 3.0F}, {kMissingFeature, 0.0F}}) {
    EXPECT_NEAR(forest.chance(row), truth(row[0], row[1]), 0.08) << row[0] << " " << row[1];
  }
}

TEST(Boosting, WeightsSetTheOddsWhereFeaturesSayNothing) {
  const TrainingSet rows{.features = {1, 1}, .labels = {1, 0}, .weights = {10, 90}};
  EXPECT_NEAR(fit_classifier(rows, {}).chance(std::array{1.0F}), 0.1, 1e-4);
}

}  // namespace
}  // namespace berth
