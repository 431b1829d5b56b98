// One version of the lifetime model. Immutable once learned, so safe to share.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "predict/lifetime/question.h"
#include "predict/lifetime/survival_curve.h"
#include "predict/lifetime/survival_table.h"
#include "predict/trees/forest.h"

namespace berth {

struct LifetimeAnswer {
  SurvivalCurve curve;
  bool from_classifier = false;  // Otherwise every edge came from a fallback.
};

struct LifetimeModel {
  // For each edge, the classifier of outlasting it, once the history can support one.
  using Layer = std::vector<std::optional<Forest>>;

  std::uint32_t version = 0;
  std::vector<Millis> edges;  // Empty in the model that precedes learning.
  Layer initial;
  Layer remaining;
  SurvivalTable table;
  bool falls_back_on_table = true;

  // An edge without a classifier continues the curve by the tenant's table. Failing that, a VM
  // that reached the previous edge is taken to be long-lived.
  LifetimeAnswer answer(const Question& question) const;
};

}  // namespace berth
