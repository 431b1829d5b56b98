// How far, and how often, `berth serve` may run one cluster or the services.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/units.h"
#include "decide/plan/settings.h"

namespace berth {

enum class Autonomy : std::uint8_t { kOff, kAdvise, kAuto };
inline constexpr std::array<std::string_view, 3> kAutonomyNames{"off", "advise", "auto"};

enum class Capability : std::uint8_t { kMoves, kPower, kUpgrades, kLearning, kScaling };
inline constexpr std::array<std::string_view, 5> kCapabilityNames{"moves", "power", "upgrades", "learning",
                                                                  "scaling"};

struct LoopSettings {
  // In the order of Capability.
  std::array<Autonomy, kCapabilityNames.size()> autonomy{
      Autonomy::kAdvise, Autonomy::kAdvise, Autonomy::kAdvise, Autonomy::kAdvise, Autonomy::kAdvise};
  Goal goal = Goal::kRelieve;       // Of `moves`. Packing is the business of `power`.
  std::size_t moves_per_day = 100;  // Of the plans that nobody is asked about.
  Millis every_ms = kMinute;        // Between looks at the cluster.
  Millis retrain_every_ms = kDay;
  Millis keep_ms = 400 * kDay;  // Of history.
  std::optional<double> price_per_kwh;
  std::string currency;

  Autonomy of(Capability capability) const { return autonomy.at(static_cast<std::size_t>(capability)); }
};

}  // namespace berth
