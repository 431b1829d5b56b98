// What tells the scaling policies apart. The Scaler around a rule keeps the history, and all the guards.
#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "decide/scale/scaler.h"
#include "predict/load/neural/peak_model.h"
#include "predict/load/neural/starix.h"

namespace berth {

struct ScaleModel {
  std::optional<Starix> starix;
  std::vector<std::optional<PeakModel>> peaks;  // By metric.
};

// Every metric that has a capacity has a sample in the history's latest row.
struct Situation {
  const ScaleSettings& settings;
  const Series& history;
  double need = 0;          // The replicas that the most demanding metric would fill.
  int standing = 1;         // The last decision, which the service need not have followed.
  int floor = 1;            // The least that the guards will allow.
  bool new_row = false;     // It is the first time that the rule sees this row.
  bool fell_short = false;  // The earlier decisions had too few replicas ready for it.
};

struct Proposal {
  int replicas = 1;
  int needed = 1;      // No fall goes below this until the stabilization window has passed.
  std::string reason;  // A sentence without its full stop.
  std::optional<double> forecast;
};

class ScaleRule {
 public:
  virtual ~ScaleRule() = default;

  // Absent if the model has no forecast for some metric.
  virtual std::optional<Proposal> propose(const ScaleModel& model, const Situation& now) = 0;
  // The decision changed, for whatever reason.
  virtual void moved(bool /*up*/) {}

  virtual void save(std::vector<double>& /*state*/) const {}
  virtual void restore(ParameterReader& /*state*/) {}
};

// A policy that forecasts.
struct RuleMaker {
  std::unique_ptr<ScaleRule> (*make)(const ScaleSettings&) = nullptr;
  ScaleModel (*train)(const TrainingJob&) = nullptr;
  ScaleModel (*restore)(ParameterReader&, const ScaleSettings&) = nullptr;
};

extern const RuleMaker kStarixRule;
extern const RuleMaker kBerthRule;

// Null for a policy that does not forecast. Throws InputError.
const RuleMaker* maker_of(std::string_view policy);

// Rounded up, but not by a rounding error.
inline int whole_replicas(double need) {
  return static_cast<int>(std::clamp<double>(std::ceil(need - 1e-9), 1, kMostReplicas));
}

// The rows that pass before an added replica serves.
inline std::size_t lead_rows(const ScaleSettings& settings) {
  return steps_in(settings.startup_ms, settings.step_ms);
}

}  // namespace berth
