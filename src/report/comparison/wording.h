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
inline bool served_all(const RunResult& run) { return run.rejected == run.oversized; }
// So does breaking rules that the fleet kept.
inline bool is_comparable(const RunResult& run) { return served_all(run) && !run.breaches_more; }
inline bool is_oracle(const RunResult& run) { return run.predictions && run.predictions->oracle; }

// What the comparable runs did that others did not: "placed every VM".
std::string qualification(const Comparison& comparison);

// A run's VM-hours in breach. A few must not read as none.
std::string breach_text(const RunResult& run);

// What a headline about the run must say of its breaches. It starts with a space, if there is anything.
std::string breach_toll(const Comparison& comparison, const RunResult& run);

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
// The same, with the marks that `caveats` explains if the run is not comparable.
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
