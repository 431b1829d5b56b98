// Choosing weights by replay, as a pure job: one past and one seed give one result, on any thread count.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "decide/pack/settings.h"

namespace berth {

struct Past;

// Gains are in packing density, over the present weights on the same sample.
struct Challenger {
  std::string change;  // "shape x4"
  PackWeights weights{};
  double gain = 0;
  bool rejects_more = false;
};

struct TuningRound {
  enum class Verdict : std::uint8_t { kAdopted, kTooFewRequests, kNoneBetter, kWithinNoise, kRejectsMore };

  static constexpr std::size_t kLeastRequests = 200;

  Millis from = 0;
  Millis to = 0;
  std::size_t requests = 0;
  double fleet_share = 1;  // That each replay takes.
  PackWeights present{};
  double density = 0;  // Under the present weights.
  std::size_t screening_samples = 0;
  std::vector<Challenger> challengers;  // The best first.
  // Of the best one, on fresh samples, since the luck that made it best would flatter it.
  std::vector<double> retrial_gains;
  double gain = 0;
  double noise = 0;  // What the gain had to exceed.
  Verdict verdict = Verdict::kTooFewRequests;

  const PackWeights& winner() const {
    return verdict == Verdict::kAdopted ? challengers.front().weights : present;
  }
};

// Rounds go on while a challenger wins.
std::vector<TuningRound> tune_weights(const Past& past, const PackWeights& present,
                                      const TuningSettings& settings, std::uint64_t seed);

}  // namespace berth
