// What scaling a service needs of other systems. Each call throws a RemoteError rather than guess, and an
// object is for one thread at a time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "decide/scale/settings.h"
#include "predict/load/series.h"

namespace berth {

struct WorkloadId {
  std::string api_version = "apps/v1";
  std::string kind;   // "Deployment"
  std::string space;  // Its namespace.
  std::string name;

  std::string text() const { return kind + ' ' + space + '/' + name; }
  // Empty for the core group.
  std::string group() const { return api_version.substr(0, api_version.find('/') + 1); }
  bool is(const WorkloadId& other) const {
    return name == other.name && space == other.space && kind == other.kind && group() == other.group();
  }
};

struct WorkloadState {
  std::string uid;      // A workload that is deleted and made again has another.
  std::string version;  // Changes with anything about it.
  int replicas = 0;     // Asked for.
  int ready = 0;
  bool rolling_out = false;
};

class Workloads {
 public:
  virtual ~Workloads() = default;

  virtual WorkloadState read(const WorkloadId& workload) = 0;
  // The name of an autoscaler that sets its count.
  virtual std::optional<std::string> autoscaler_of(const WorkloadId& workload) = 0;
  // Does nothing, and returns false, if the workload is no longer at `version`.
  virtual bool write(const WorkloadId& workload, const std::string& version, int replicas) = 0;
};

struct MetricSource {
  std::string query;
  // Gives the time of the newest sample behind `query`. Absent to derive it, and empty not to ask.
  std::optional<std::string> time_query;
  std::optional<double> limit;  // The most that one replica can show, such as its CPU limit.
};

struct MetricReading {
  std::optional<double> value;  // Finite.
  std::optional<Millis> sampled;
  std::optional<std::string> unscraped;  // A target that lately had a part in the value, and now fails.
};

class ServiceMetrics {
 public:
  virtual ~ServiceMetrics() = default;

  virtual MetricReading read(const MetricSource& source, Millis now) = 0;
  // At every whole step from `from` to `to`. It begins at the first metric's first value, and has no rows
  // if there is none.
  virtual Series history(const std::vector<MetricSource>& sources, Millis from, Millis to,
                         Millis step_ms) = 0;
};

// What becomes of a decision.
enum class ServiceMode : std::uint8_t { kRecommend, kPublish, kWrite };

struct ScaledService {
  std::string name;
  std::optional<WorkloadId> workload;  // Only recommending can do without.
  ServiceMode mode = ServiceMode::kRecommend;
  std::string policy;
  ScaleSettings settings;
  std::vector<MetricSource> sources;  // One per metric of the settings.
  Millis stale_after_ms = 2 * kMinute;
  Millis rollout_settle_ms = 2 * kMinute;  // Rates still include pods' start-up for this long afterwards.
};

}  // namespace berth
