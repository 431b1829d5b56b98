#pragma once

#include <string>

#include "store/database.h"

namespace berth {

// It changes when a visit begins or enters a stage, and with a halt. Far cheaper than reading the campaign.
std::string campaign_stamp(Database& records, const std::string& cluster);

}  // namespace berth
