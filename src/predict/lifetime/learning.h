// Learning as a pure job: the same history up to `until` and the same seed give the same model.
#pragma once

#include <cstdint>

#include "fleet/history.h"
#include "predict/lifetime/model.h"
#include "predict/lifetime/settings.h"

namespace berth {

struct LifetimeJob {
  LifetimeSettings settings;
  Millis until = 0;  // Whatever the history holds after this is ignored.
  std::uint64_t seed = 0;
  std::uint32_t version = 0;
};

LifetimeModel learn_lifetimes(const History& history, const LifetimeJob& job);

}  // namespace berth
