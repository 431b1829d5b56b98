// The answer of `berth power`. Each ends with a newline.
#pragma once

#include <string>
#include <vector>

#include "control/host_power.h"

namespace berth {

std::string host_power_text(const std::vector<HostPower>& hosts);
std::string host_power_json(const std::string& cluster, const std::vector<HostPower>& hosts,
                            const std::vector<std::string>& warnings);

}  // namespace berth
