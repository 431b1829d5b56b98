// One service, a round at a time: observe, decide, check, act. It reads no clock and starts no thread.
#pragma once

#include <deque>
#include <functional>
#include <map>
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
  kHeld,  // By a pause, or for want of an approval.
};

struct ScaleChange {
  int from = 0;
  int to = 0;

  // Whether a later decision still bears it out: all of a fall, or at least half of a rise.
  bool suits(int wanted) const { return to < from ? wanted <= to : 2 * wanted >= from + to; }
  bool is_reached(int replicas) const { return to < from ? replicas <= to : replicas >= to; }
  bool operator==(const ScaleChange&) const = default;
};

// What keeps a service from doing as its mode says.
struct ScaleHold {
  bool paused = false;
  bool needs_approval = false;
  std::optional<ScaleChange> approved;

  bool holds() const { return paused || needs_approval; }
  bool operator==(const ScaleHold&) const = default;
};

// The same for all the services.
struct ScaleHolds {
  bool paused = false;
  bool needs_approval = false;
  std::map<std::string, ScaleChange> approved;  // By service.

  ScaleHold of(const std::string& service) const {
    const auto found = approved.find(service);
    return {paused, needs_approval, found == approved.end() ? std::nullopt : std::optional(found->second)};
  }
  bool operator==(const ScaleHolds&) const = default;
};

// Told of each write before it is made, which it is not if this returns false.
using WriteJournal = std::function<bool(const std::string& service, const ScaleChange&)>;

struct ServiceReport {
  Millis time = 0;
  std::optional<int> replicas;  // Of the workload, before any write.
  std::optional<int> ready;
  std::optional<double> load;
  std::optional<ScaleDecision> decision;
  ScaleAction action = ScaleAction::kNone;
  std::optional<int> instead;  // What was written or published under a hold, in place of the decision.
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

  void set_journal(WriteJournal journal) { journal_ = std::move(journal); }

  Scaler& scaler() { return scaler_; }
  SavedScaler save() const;
  // Throws an InputError, and changes nothing, if `saved` is damaged or is for other settings.
  void restore(const SavedScaler& saved);

  // For a trial: trains, and then decides through the last hours of `past` as if it had been running. A
  // policy that has just started would only keep the count that it finds.
  void rehearse(const Series& past);

  // A remote failure becomes a problem in the report. `workloads` is null for a service without one.
  // `hold` is asked again before each write.
  ServiceReport step(Millis now, ServiceMetrics& metrics, Workloads* workloads,
                     const std::function<ScaleHold()>& hold = {});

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
  std::optional<int> approved_count(const WorkloadState& state, const ScaleDecision& decision) const;
  void publish(const WorkloadState& state, const ScaleDecision& decision, bool unsure,
               ServiceReport& report) const;
  void write(Workloads& workloads, const WorkloadId& workload, WorkloadState state,
             const ScaleDecision& decision, const std::function<ScaleHold()>& hold, ServiceReport& report);

  ScaledService service_;
  bool is_trial_;
  Scaler scaler_;
  WriteJournal journal_;
  ScaleHold hold_;                             // Of the present round.
  Millis settled_at_ = -kNever;                // After the latest rollout.
  std::deque<std::pair<Millis, int>> course_;  // Its own counts, back to one start-up ago.
  std::optional<Write> last_write_;
  std::optional<std::string> stopped_;  // Why it writes no more.
};

}  // namespace berth
