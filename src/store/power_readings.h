// Hosts' watts against their load, gathered look by look.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "predict/power_curve.h"
#include "store/database.h"

namespace berth {

// Only the latest few of each host's bands of load are kept, so that a rare peak outlasts quiet weeks.
void save_power_readings(Database& records, const std::string& cluster,
                         const std::map<std::string, PowerSample>& by_host, Millis now);

// By host. Readings expire, since hardware changes.
std::map<std::string, std::vector<PowerSample>> power_readings(Database& records, const std::string& cluster,
                                                               Millis now);

}  // namespace berth
