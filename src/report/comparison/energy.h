// Judging runs by their energy, always beside what saving it did to the VMs. These need power curves.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "simulate/results.h"

namespace berth {

// What savings are measured against: the actual row, else the first comparable run that switched no
// host off, else null.
const RunResult* reference_run(const Comparison& comparison);

std::optional<double> total_cost(const RunResult& run);

// The share of the reference's figure that a run did without.
std::optional<double> saving(std::optional<double> figure, std::optional<double> reference);

// What the savings and the costs are measured by.
std::vector<std::string> energy_caveats(const Comparison& comparison);

// Needs a comparable run.
std::string energy_conclusion(const Comparison& comparison);

}  // namespace berth
