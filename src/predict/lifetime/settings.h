#pragma once

#include <cstddef>

#include "predict/lifetime/classes.h"
#include "predict/trees/boosting.h"

namespace berth {

struct LifetimeSettings {
  LifetimeClasses classes;  // Each layer has one classifier per edge.

  bool initial_model = true;
  bool remaining_model = true;
  bool tenant_table = true;
  bool cache = true;

  // These bound the cost of one learning job, however long the history.
  std::size_t max_vms = 100'000;
  std::size_t max_rows_per_label = 3'000;
  // With fewer examples of either label, an edge is left to the fallbacks.
  std::size_t min_rows_per_label = 20;
  BoostingSettings boosting;
};

}  // namespace berth
