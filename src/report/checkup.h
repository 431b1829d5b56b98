// What `berth doctor` found. Each text ends with a newline.
#pragma once

#include <string>
#include <vector>

#include "control/cluster.h"

namespace berth {

std::string checkup_text(const std::vector<Diagnosis>& findings);
std::string checkup_json(const std::vector<Diagnosis>& findings);

}  // namespace berth
