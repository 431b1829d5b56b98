// Runs a thread for each cluster and one for the services, so that none holds up another.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "app/serve/cluster_board.h"
#include "app/serve/estate.h"
#include "app/serve/shared_records.h"

namespace berth::serve {

struct SupervisorOptions {
  std::string url;  // At which other replicas' clients reach this one. May be empty.
  std::function<void(const std::string&)> log;
  // For each alert that begins or ends. Both are called from many threads.
  std::function<void(const Alert&, bool began)> on_alert;
};

// Any thread may use it, but only one may reload or destroy it.
class Supervisor {
 public:
  // Throws a StorageError if the records cannot be opened.
  Supervisor(Estate estate, SupervisorOptions options);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  // Starts nothing more, and waits for the actions under way.
  ~Supervisor();

  // Starts every loop again, each as soon as its actions under way have ended. The records and the clock
  // stay.
  void reload(Estate estate);

  // In the order of the configuration.
  std::vector<std::shared_ptr<ClusterBoard>> clusters() const;
  // Null if there is no such cluster.
  std::shared_ptr<ClusterBoard> cluster(const std::string& name) const;
  // Absent without services.
  std::optional<LoopSettings> service_settings() const;
  std::string service_metrics() const;
  // The clusters' names, and the services' scope if there are any.
  std::set<std::string> scopes() const;
  // The stored ones, and those that this replica could not store.
  std::vector<Alert> alerts() const;

  SharedRecords& records() const;
  const ServiceClock& clock() const;
  bool is_demo() const;
  const std::string& replica() const;

  // Has every loop look for new decisions at once.
  void wake() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace berth::serve
