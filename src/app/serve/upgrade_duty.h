// Upgrade campaigns as a duty of the service: the calendar, the proposals and the rollout.
#pragma once

#include <functional>
#include <memory>

#include "app/serve/duty.h"

namespace berth {
struct Config;
}  // namespace berth

namespace berth::serve {

// Empty without [upgrade]. Throws an InputError at once for a bad table. It keeps no reference to `config`.
std::function<std::unique_ptr<Duty>(LiveCluster&)> configured_upgrades(const Config& config);

}  // namespace berth::serve
