// The real duties of upgrading and scaling, on made-up work.
#pragma once

#include <memory>

#include "app/serve/duty.h"

namespace berth::serve {

// With nightly windows in UTC, a new release every few days, and simulated host commands.
std::unique_ptr<Duty> demo_upgrades(LiveCluster& live, const ServiceClock& clock);

// Three simulated services with a daily load. It starts no thread, so a virtual clock can drive it.
std::shared_ptr<ScalingDuty> demo_scaling(const ServiceClock& clock);

}  // namespace berth::serve
