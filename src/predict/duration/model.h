// Predicts how long upgrades take, from those that have ended.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "predict/duration/estimate.h"
#include "predict/duration/history.h"

namespace berth {

// All but the first are for comparisons, and give no spread.
enum class DurationMethod : std::uint8_t { kBerth, kAcela, kWorstCase, kMean, kSquaredLoss };

// As flags and reports spell them, in the same order.
const std::vector<std::string>& duration_method_names();
// `name` is one of them.
DurationMethod duration_method(const std::string& name);

// A target outside these is taken as the nearer one.
inline constexpr double kLeastDurationSlo = 0.5;
inline constexpr double kMostDurationSlo = 0.999;

struct DurationSettings {
  double slo = 0.95;  // The share of upgrades that should end within their bound.
  DurationMethod method = DurationMethod::kBerth;
  unsigned threads = 0;  // Zero for one per core. The model is the same on any number.
  bool judge = true;     // Fills in the summaries' coverage, which nearly doubles the work.

  // These are off only for comparisons.
  bool cut_stragglers = true;
  bool calibrate = true;
  bool watch_versions = true;
};

// What was learned of one type.
struct DurationSummary {
  std::string type;
  std::size_t runs = 0;
  std::string model;  // "trees at 95%, cut at 99.9%"
  // On the latest runs, each predicted from earlier ones only. Absent with too few.
  std::size_t judged_runs = 0;
  std::optional<double> coverage;
  std::optional<double> mean_error_s;
  double rack_share = 0;
  std::string caveat;  // Why all of its estimates are cautious ones, if they are.
};

struct TypeModel;

// Immutable, so cheap to copy and safe to share. The default one knows no type.
class DurationModel {
 public:
  using Types = std::map<std::string, std::shared_ptr<const TypeModel>, std::less<>>;

  DurationModel() = default;
  explicit DurationModel(Types types) : types_(std::move(types)) {}

  // `worst_case_ms` stands in for a history that is missing or too short. Features that the history
  // lacks are ignored.
  DurationEstimate estimate(const std::string& type, const NamedFeatures& features,
                            Millis worst_case_ms) const;

  // In order of type.
  std::vector<DurationSummary> summaries() const;

 private:
  Types types_;
};

// Learns from the runs that had ended by `now`; kNever takes them all. A pure function.
DurationModel learn_durations(const DurationHistory& history, const DurationSettings& settings, Millis now,
                              std::uint64_t seed = 1);

}  // namespace berth
