// Decides how many replicas one service should have. A Scaler is a deterministic state machine for one
// thread. Its slow part is `train_scale_model`, which shares nothing with it and may run on any thread:
//
//   if (auto job = scaler.training_job()) scaler.adopt(train_scale_model(*job));
//   const ScaleDecision decision = scaler.decide(observation);
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "decide/scale/settings.h"
#include "predict/load/series.h"

namespace berth {

enum class SampleState : std::uint8_t {
  kMissing,    // The query failed or came back empty.
  kStale,      // Too old to stand for the present.
  kFresh,      // But one that is not finite, or negative despite a capacity, counts as missing.
  kSaturated,  // The replicas were at their limit, so demand was at least this.
  kPartial,    // Some of its sources did not answer, so it too is only a lower bound.
};

struct MetricSample {
  double value = 0;  // Summed over the service, not per replica.
  SampleState state = SampleState::kMissing;

  bool is_current() const { return state != SampleState::kMissing && state != SampleState::kStale; }
};

struct ServiceObservation {
  Millis time = 0;
  std::vector<MetricSample> samples;  // One per metric of the settings.
  int replicas = 1;                   // Asked for at present, by whoever. At zero the service is left alone.
  int ready = 1;
  bool rolling_out = false;  // Pods are being replaced, and their start-up may show as load.
};

enum class ScaleMode : std::uint8_t {
  kPredictive,
  kReactive,  // From the present load alone.
  kHolding,   // A metric is unusable, or a rollout is under way.
};

std::string_view scale_mode_name(ScaleMode mode);

struct ScaleDecision {
  int replicas = 1;
  ScaleMode mode = ScaleMode::kHolding;
  std::string reason;  // One sentence.
  // The first metric's upper forecast, up to when a replica added now would serve.
  std::optional<double> forecast;
};

// Immutable once trained.
struct ScaleModel;

// Holds its own copy of everything.
struct TrainingJob {
  std::string policy;
  ScaleSettings settings;
  Series history;
  std::shared_ptr<const ScaleModel> last;  // May be null.
};

// Takes seconds.
std::shared_ptr<const ScaleModel> train_scale_model(const TrainingJob& job);

// What a scaler has learned, without its history. formats/scale_model_file.h stores it.
struct SavedScaler {
  std::string policy;
  Millis step_ms = 0;
  Millis startup_ms = 0;
  std::vector<std::string> metrics;
  std::vector<std::string> queries;  // Left to whoever knows where the metrics come from.
  std::vector<double> model;         // Empty before any training.
  std::vector<double> state;
};

struct ScalePolicyInfo {
  std::string_view name;
  std::string_view summary;
};

inline constexpr std::string_view kDefaultScalePolicy = "berth";

std::span<const ScalePolicyInfo> scale_policies();
// Throws an InputError that lists the names.
const ScalePolicyInfo& find_scale_policy(std::string_view name);

class Scaler {
 public:
  // Throws InputError.
  Scaler(std::string_view policy, ScaleSettings settings);
  Scaler(Scaler&& other) noexcept;
  Scaler& operator=(Scaler&& other) noexcept;
  ~Scaler();

  // Takes past rows, with the settings' step and metrics, and NaN where a sample is missing.
  void remember(const Series& past);

  // Call it at least once a step, also without data. Further calls within a step refresh that row.
  ScaleDecision decide(const ServiceObservation& seen);

  // Present when training is due. It is then not due again until the next interval, adopted or not.
  std::optional<TrainingJob> training_job();
  void adopt(std::shared_ptr<const ScaleModel> model);

  SavedScaler save() const;
  // Throws an InputError, and changes nothing, if `saved` is damaged or is for other settings.
  void restore(const SavedScaler& saved);

 private:
  class Machine;
  std::unique_ptr<Machine> machine_;
};

}  // namespace berth
