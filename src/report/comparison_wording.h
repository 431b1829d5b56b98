// The judgements and sentences that the terminal and the page share, as plain text.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "simulate/results.h"

namespace berth {

// The run that others are measured against: "actual" where the trace has a record, else "best-fit".
std::string baseline_name(const Comparison& comparison);

// A run that turned away VMs that could have fitted served less demand, so its use of hosts flatters it.
inline bool is_comparable(const RunResult& run) { return run.rejected == run.oversized; }
inline bool is_oracle(const RunResult& run) { return run.predictions && run.predictions->oracle; }

// Sums of the same figures in another order differ by rounding.
bool same_amount(double left, double right);

// The size of a share, with enough decimals not to read as none.
std::string difference_text(double share);

// The comparable policies that tie for the fewest host-hours.
std::vector<const RunResult*> best_runs(const Comparison& comparison);

// The relative change from the baseline's host-hours. Absent without a comparable baseline.
std::optional<double> change_from_baseline(const Comparison& comparison, double host_hours);

// "dvla", "dvla (oracle)"
std::string run_label(const RunResult& run);
// The same, with the asterisk that `caveats` explains if the run is not comparable.
std::string marked_label(const RunResult& run);

// A date, or the time since the trace began.
std::string moment_text(const TraceSummary& trace, Millis time);

// "120 hosts and 5,000 VMs over 30d."
std::string trace_description(const TraceSummary& trace);

// That the figures are simulated, and from what.
std::string provenance(const Comparison& comparison);

// What a reader must know before comparing the rows.
std::vector<std::string> caveats(const Comparison& comparison);

std::string conclusion(const Comparison& comparison);

}  // namespace berth
