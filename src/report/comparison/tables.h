// The tables of a comparison. A column that no run has a figure for is left out, and so is a run
// that has nothing to say in a table. A table may therefore have no rows.
#pragma once

#include "report/table.h"
#include "simulate/results.h"

namespace berth {

// Every run's use of hosts, then the lower bound.
Table hosts_table(const Comparison& comparison);

// DVLA's measures of how well long-lived VMs are gathered.
Table long_lived_table(const Comparison& comparison);

Table predictions_table(const Comparison& comparison);

// What the policies said they did, at most `most_per_run` entries for each.
Table notes_table(const Comparison& comparison, std::size_t most_per_run);

}  // namespace berth
