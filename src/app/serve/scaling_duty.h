// The scaling of services as a duty of `berth serve`.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "app/serve/duty.h"

namespace berth::serve {

// Empty without [services]. Throws an InputError at once for a bad table.
std::function<std::shared_ptr<ScalingDuty>(const ServiceClock&)> configured_scaling(
    const std::filesystem::path& config_file);

}  // namespace berth::serve
