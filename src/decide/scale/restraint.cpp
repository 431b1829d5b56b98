#include "decide/scale/restraint.h"

#include <fmt/core.h>

#include <cmath>

namespace berth {
namespace {

// The furthest that `count` may go, with `sign` 1 for up. One step may span several periods.
int furthest(const RateLimit& limit, int count, int sign, Millis elapsed_ms) {
  constexpr Millis kMostPeriods = 1000;
  double reached = count;
  for (Millis left = std::clamp<Millis>(elapsed_ms / limit.period_ms, 1, kMostPeriods); left > 0; --left) {
    const double change = std::max<double>(limit.replicas, std::ceil(reached * limit.share - 1e-9));
    reached = std::clamp<double>(reached + sign * change, 1, kMostReplicas);
  }
  return static_cast<int>(reached);
}

void limit(int least, int most, const char* cause, ScaleDecision& decision) {
  if (decision.replicas >= least && decision.replicas <= most) return;
  decision.replicas = std::clamp(decision.replicas, least, most);
  decision.reason += fmt::format("; {} makes it {}", cause, decision.replicas);
}

}  // namespace

void limit_rates(const ScaleSettings& settings, const RecentCounts& actual, const ServiceObservation& seen,
                 Millis elapsed_ms, ScaleDecision& decision) {
  if (const auto& rise = settings.rise; rise && decision.replicas > seen.replicas) {
    const int from = actual.range(seen.time - rise->period_ms, seen.replicas).min;
    limit(1, std::max(seen.replicas, furthest(*rise, from, 1, elapsed_ms)), "the limit on rising", decision);
  } else if (const auto& fall = settings.fall; fall && decision.replicas < seen.replicas) {
    const int from = actual.range(seen.time - fall->period_ms, seen.replicas).max;
    limit(std::min(seen.replicas, furthest(*fall, from, -1, elapsed_ms)), kMostReplicas,
          "the limit on falling", decision);
  }
}

void limit_count(int least, int most, ScaleDecision& decision) {
  limit(least, kMostReplicas, "the minimum", decision);
  limit(1, most, "the maximum", decision);
}

}  // namespace berth
