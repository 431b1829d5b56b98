// Prometheus as a source of VMs' load, and of hosts' power and health, for any platform.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "control/cluster.h"
#include "platforms/prometheus/client.h"
#include "platforms/prometheus/queries.h"
#include "platforms/prometheus/subjects.h"
#include "predict/power_curve.h"

namespace berth {

// Results go by id. Each call but `diagnose` throws a RemoteError, and asks nothing if it has no query.
class Prometheus : public LoadHistory {
 public:
  // Reads [prometheus], and throws an InputError for a bad one. Nothing is contacted until first use.
  Prometheus(const JsonValue& table, const ConfigPlace& place);

  bool has_vm_load() const { return !queries_.cpu.empty() || !queries_.memory.empty(); }

  // Samples end after `from` and up to `to`: at whole multiples of the step, unless that is lengthened.
  std::map<std::string, std::vector<LoadSample>> load(const Snapshot& snapshot, Millis from, Millis to,
                                                      Millis step_ms) override;
  // Over the shortest step before `now`.
  std::map<std::string, double> recent_watts(const Snapshot& snapshot, Millis now);
  // What is wrong with each host that has a fault.
  std::map<std::string, std::string> faults(const Snapshot& snapshot, Millis now);
  // Hosts' watts against their load, over the last two weeks.
  std::map<std::string, std::vector<PowerSample>> power_history(const Snapshot& snapshot, Millis now);

  std::vector<Diagnosis> diagnose(const Snapshot& snapshot, Millis now);

 private:
  using Points = std::map<std::string, std::vector<PromPoint>>;
  static constexpr double kMostLoad = 1.1;  // Rates overshoot a little. Far more is probably a percentage.

  Prometheus(const JsonObject& table, const ConfigPlace& place);
  Points fetch(const std::string& query, const PromSubjects& subjects, PromRange range, double most);

  PromClient client_;
  PromQueries queries_;
};

}  // namespace berth
