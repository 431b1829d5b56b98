#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/units.h"

namespace berth {

enum class PackTerm : std::uint8_t { kFit, kShape, kExtension, kOccupancy, kOrder, kPinning };

inline constexpr auto kPackTermNames =
    std::to_array<std::string_view>({"fit", "shape", "extension", "occupancy", "order", "pinning"});

template <typename Value>
using PerTerm = std::array<Value, kPackTermNames.size()>;

// In the order of PackTerm. Tuning leaves a weight of zero alone.
using PackWeights = PerTerm<std::int64_t>;

inline constexpr std::int64_t kMaxPackWeight = 1'000'000;

PackWeights usual_weights();

// "fit=100,shape=800,...", as the --weights flag takes them.
std::string weights_text(const PackWeights& weights);

// The parts of rectification, which can be switched off to measure them.
struct RectifySettings {
  bool emptying = true;
  bool chains = true;
  bool mending = true;
  bool saving = true;
};

struct TuningRound;

struct TuningSettings {
  bool on = true;
  std::optional<Millis> only_at;  // One tuning at this time, in place of the usual ones.
  int rounds = 2;                 // Each but the first follows a win.
  int effort = 1;                 // Multiplies the number of replays.
  unsigned threads = 0;           // One per core for 0.
  std::function<void(const TuningRound&)> on_round;
};

struct PackSettings {
  PackWeights weights = usual_weights();
  RectifySettings rectify;
  TuningSettings tuning;
};

}  // namespace berth
