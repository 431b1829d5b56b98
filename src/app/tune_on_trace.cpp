#include "app/tune_on_trace.h"

#include "simulate/replay.h"

namespace berth {

std::vector<TuningRound> tune_on_trace(const Trace& trace, ReplaySettings settings,
                                       const std::function<void(double)>& on_progress) {
  std::vector<TuningRound> rounds;
  TuningSettings& tuning = settings.policy.pack.tuning;
  // The last review comes no earlier.
  tuning.only_at = trace.finish - ControlSettings().review_every_ms;
  tuning.on_round = [&rounds](const TuningRound& round) { rounds.push_back(round); };
  replay(Schedule(trace), find_policy("berth"), settings, {.on_progress = on_progress});
  if (rounds.empty()) rounds.push_back({.present = settings.policy.pack.weights});
  return rounds;
}

}  // namespace berth
