#pragma once

#include <cstddef>

#include "predict/lifetime/classes.h"

namespace berth {

struct LifetimeSettings {
  LifetimeClasses classes;  // Each layer has one classifier per edge.

  bool initial_model = true;
  bool remaining_model = true;
  bool tenant_table = true;
  bool cache = true;

  std::size_t max_rows_per_label = 3'000;  // Bounds the cost of one classifier.
};

}  // namespace berth
