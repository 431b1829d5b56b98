// One service, a round at a time: observe, decide, check, act. It reads no clock and starts no thread.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "control/services.h"
#include "decide/scale/scaler.h"

namespace berth {

enum class ScaleAction : std::uint8_t {
  kNone,  // Nothing could be decided, or the decision is withheld.
  kRecommended,
  kPublished,
  kKept,  // There was nothing to write.
  kWritten,
};

struct ServiceReport {
  Millis time = 0;
  std::optional<int> replicas;  // Of the workload, before any write.
  std::optional<int> ready;
  std::optional<double> load;
  std::optional<ScaleDecision> decision;
  ScaleAction action = ScaleAction::kNone;
  std::vector<std::string> problems;
  bool remote_failed = false;
};

struct ServiceNews {
  const ScaledService* service = nullptr;
  ServiceReport report;
};

class ServiceLoop {
 public:
  // A trial makes every check, but writes and publishes nothing.
  explicit ServiceLoop(ScaledService service, bool is_trial = false);

  Scaler& scaler() { return scaler_; }
  SavedScaler save() const;
  // Throws an InputError, and changes nothing, if `saved` is damaged or is for other settings.
  void restore(const SavedScaler& saved);

  // For a trial: trains, and then decides through the last hours of `past` as if it had been running. A
  // policy that has just started would only keep the count that it finds.
  void rehearse(const Series& past);

  // A remote failure becomes a problem in the report. `workloads` is null for a service without one.
  ServiceReport step(Millis now, ServiceMetrics& metrics, Workloads* workloads);

 private:
  struct Write {
    std::string uid;
    int from = 0;
    int to = 0;
    bool certain = false;  // Otherwise its answer was lost.
  };

  std::vector<MetricSample> observe(ServiceMetrics& metrics, ServiceReport& report) const;
  bool is_blind(const ServiceObservation& seen) const;
  bool may_miss_load(const ServiceObservation& seen) const;
  void add_workload(const WorkloadState& state, ServiceObservation& seen);
  ScaleDecision decide(ServiceObservation seen);
  std::optional<ScaleDecision> decide_alone(ServiceObservation seen);
  void follow_own_course(ServiceObservation& seen, bool unsure);
  void check_writer(const WorkloadState& state);
  void write(Workloads& workloads, const WorkloadId& workload, WorkloadState state, int wanted,
             ServiceReport& report);

  ScaledService service_;
  bool is_trial_;
  Scaler scaler_;
  Millis settled_at_ = -kNever;                // After the latest rollout.
  std::deque<std::pair<Millis, int>> course_;  // Its own counts, back to one start-up ago.
  std::optional<Write> last_write_;
  std::optional<std::string> stopped_;  // Why it writes no more.
};

}  // namespace berth
