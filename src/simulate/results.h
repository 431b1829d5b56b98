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

struct RunResult {
  std::string policy;
  double move_budget = 0;  // The one in force, given or the policy's own.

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

  std::optional<double> long_lived_density;
  std::optional<double> debt_hosts;
  std::optional<double> stranded_share;  // Of the hosts that hold long-lived VMs.
  std::optional<double> sensitivity;
  std::optional<double> risk_aggregation;

  std::optional<PredictionResult> predictions;  // Absent for policies that use none.
  std::vector<PolicyNote> notes;
  std::vector<TimelinePoint> timeline;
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
};

struct Comparison {
  TraceSummary trace;
  std::uint64_t seed = 0;
  LowerBound lower_bound;
  std::vector<RunResult> runs;  // In the order asked for.
};

}  // namespace berth
