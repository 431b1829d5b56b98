// What a comparison says of a trace's upgrade campaign.
#pragma once

#include <string>
#include <vector>

#include "report/table.h"
#include "simulate/results.h"

namespace berth {

// Each is empty for a trace without a campaign.
Table upgrades_table(const Comparison& comparison);
std::vector<std::string> upgrade_caveats(const Comparison& comparison);
// With a space before it.
std::string upgrade_conclusion(const Comparison& comparison);

}  // namespace berth
