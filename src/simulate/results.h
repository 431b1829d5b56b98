// What a comparison of policies found, as plain data for reports. Shares are fractions.
// A metric that the trace cannot support is absent, never zero.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/units.h"
#include "control/policy_note.h"

namespace berth {

// One interval of the replay. Every timeline of a comparison has the same intervals.
struct TimelinePoint {
  Millis time = 0;                        // The interval's end.
  double hosts_in_use = 0;                // The mean over the interval.
  double allocated_share = 0;             // Of all hosts' cpus; the mean over the interval.
  std::optional<double> packing_density;  // Over the interval.
  double debt_hosts = 0;                  // At the interval's end.
  double hosts_on = 0;                    // The mean of those that draw power.
  std::optional<double> watts;            // The mean over the interval.
  std::optional<double> load_share;       // Demand over all hosts' cpus; the mean over the interval.
  double overloaded_hosts = 0;            // The mean over the interval.
};

// The CPU load of hosts over the timeline's intervals.
struct HeatMap {
  static constexpr std::size_t kMaxRows = 120;

  struct Cell {
    float on = 0;          // The share of the interval for which its hosts drew power.
    float load = 0;        // Demand over cpus, while they did.
    float overloaded = 0;  // The share of the interval for which they were overloaded or out of memory,
    float failed = 0;      // and for which they were down after a failure.
  };
  // One host or, in a fleet of more than kMaxRows, a run of hosts as they are listed.
  struct Row {
    std::string label;
    std::vector<Cell> cells;  // One per interval.
  };
  std::vector<Row> rows;  // None when the trace has neither power curves nor CPU use.
};

// Episodes of one alert, judged alike for every policy from the load that hosts really had.
struct AlertTally {
  std::size_t count = 0;
  double host_hours = 0;
};

struct Alerts {
  AlertTally failing;  // Red: a host that is up has warned of a failure.
  AlertTally hot;      // Red: load above the upper threshold.
  AlertTally idle;     // Yellow: a host is on, with load below the lower threshold.
};

struct BatchResult {
  std::size_t finished = 0;
  std::size_t missed_deadlines = 0;  // Finished late, or unfinished when their deadline passed.
  double delay_hours = 0;            // How much later than in the trace they ended, or were due to.
};

struct WebResult {
  double vm_hours = 0;
  double slow_hours = 0;       // On a host with 60% to 80% of its cpus in use.
  double very_slow_hours = 0;  // Above that.
  double down_hours = 0;       // Waiting for a host, being created or paused.
};

struct FailureResult {
  std::size_t host_failures = 0;
  std::size_t crashed_vms = 0;
  std::size_t checkpoints = 0;
  double outage_s = 0;         // From crashes until the VMs worked again, summed over VMs.
  double lost_work_hours = 0;  // Done by batch and stateful VMs since their last checkpoint, or their start.
};

struct UpgradeResult {
  std::string method;          // Of predicting durations and scheduling.
  bool drains_capped = false;  // They spent from the move budget.
  std::size_t completed = 0;   // With the reboot and checks, inside the window.
  std::size_t cancelled = 0;   // Part of a visit that began, and not completed.
  std::size_t pending = 0;     // At the end.
  std::size_t overruns = 0;    // Visits that outlasted their window.
  std::size_t visits = 0;
  std::size_t visits_without_moves = 0;
  std::size_t drain_migrations = 0;   // They are among the run's migrations.
  std::vector<std::size_t> timeline;  // Those completed by the end of each interval.
};

// In the currency of the price per kWh.
struct Money {
  double energy = 0;
  double hosts = 0;      // Their fixed cost while on.
  double penalties = 0;  // For batch and web service.

  double total() const { return energy + hosts + penalties; }
};

// How well one prediction layer named lifetime classes, over the outcomes that the trace decides.
struct PredictionScore {
  std::size_t scored = 0;
  std::optional<double> accuracy;
  std::optional<double> long_lived_recall;
  std::optional<double> long_lived_precision;
};

struct PredictionResult {
  bool oracle = false;  // True lifetimes were used, and every figure of the run must say so.
  PredictionScore initial;
  PredictionScore remaining;
  std::optional<double> cache_hit_share;
  std::optional<double> fallback_share;  // Predictions made without any classifier.
  std::size_t models_trained = 0;
};

// How much of what the fleet really did a trace's record knows.
struct RecordCoverage {
  double placed_share = 0;       // Of VM-hours, those whose host is recorded.
  double host_state_share = 0;   // Of all hosts' time, that for which on or off is recorded.
  std::size_t vms_left_out = 0;  // Their host is never known.
};

struct RunResult {
  std::string policy;
  std::optional<double> move_budget = 0;  // The one in force, given or the policy's own. Absent for no cap.

  std::optional<double> packing_density;
  double host_hours = 0;
  double mean_hosts = 0;
  std::size_t peak_hosts = 0;
  std::size_t rejected = 0;
  std::size_t oversized = 0;  // Of the rejected, those that no host could take even when empty.
  std::size_t migrations = 0;
  double wait_s = 0;
  std::optional<double> moves_per_vm_day;
  std::optional<double> energy_kwh;
  std::optional<double> overload_share;
  std::optional<double> out_of_memory_share;  // Of host-hours. Needs memory use.

  std::optional<double> breach_vm_hours;  // Against hard rules or tags. Absent when the trace has neither.
  bool breaches_more = false;             // Than the run that follows the record.

  std::optional<Money> money;  // Needs power curves.
  double mean_hosts_on = 0;    // Those that draw power.
  std::size_t least_hosts_on = 0;
  std::size_t power_ons = 0;
  std::optional<double> mean_load;  // Demand over the cpus of the hosts that are on.
  std::optional<Alerts> alerts;     // Needs power curves or CPU use.
  std::size_t waited = 0;           // Requests that were not answered at once.
  std::size_t aborted_migrations = 0;
  double migration_s = 0;            // Summed over migrations,
  double migration_downtime_s = 0;   // as is the time for which they paused their VMs.
  std::optional<BatchResult> batch;  // Each is absent when the trace has none.
  std::optional<WebResult> web;
  std::optional<FailureResult> failures;
  std::optional<UpgradeResult> upgrades;

  std::optional<double> long_lived_density;
  std::optional<double> debt_hosts;
  std::optional<double> stranded_share;  // Of the hosts that hold long-lived VMs.
  std::optional<double> sensitivity;
  std::optional<double> risk_aggregation;

  std::optional<PredictionResult> predictions;  // Absent for policies that use none.
  std::optional<RecordCoverage> record;         // Only for the run that follows the record, and no policy.
  std::vector<PolicyNote> notes;
  std::vector<TimelinePoint> timeline;
  HeatMap heat_map;
};

// The fewest hosts that any policy could use without rejecting a VM that fits an empty host.
struct LowerBound {
  double host_hours = 0;
  double mean_hosts = 0;
  std::size_t peak_hosts = 0;
  std::vector<double> timeline;  // Mean hosts in each interval.
};

// The VMs of one lifetime class, or those whose class the trace hides.
struct LifetimeBand {
  std::string label;  // "1h to 1d", "still running", ...
  double request_share = 0;
  double core_hour_share = 0;
};

struct TraceSummary {
  std::string name;        // The folder, or a description of the built-in fleet.
  bool synthetic = false;  // Generated, and to be labelled so.
  bool dated = false;      // Times are milliseconds since 1970, and should be shown as dates.
  std::size_t hosts = 0;
  std::size_t vms = 0;
  std::size_t standing_vms = 0;  // Already running at the start.
  Millis begin = 0;
  Millis finish = 0;
  Millis long_lived_ms = 0;  // A VM that lives longer is long-lived.
  std::vector<LifetimeBand> lifetimes;
  bool survivors_only = false;   // It lacks VMs that were deleted unseen.
  bool watts_estimated = false;  // Some host's power curve was not measured.
  std::vector<std::string> caveats;
  bool all_kept_on = false;  // No host may be switched off.
  bool starts_in_breach = false;
};

struct Comparison {
  TraceSummary trace;
  std::uint64_t seed = 0;
  double price_per_kwh = 0;
  LowerBound lower_bound;
  std::vector<RunResult> runs;  // In the order asked for, then the actual one if there is a record.
};

}  // namespace berth
