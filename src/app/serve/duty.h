// The service's work comes in duties. Only the replica that owns a cluster, or the services, attends to
// them, all on one thread. A duty is made when ownership begins, and destroyed when it ends.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "app/live_cluster.h"
#include "app/serve/cluster_view.h"
#include "app/serve/service_clock.h"
#include "config/loop_settings.h"
#include "store/alerts.h"

namespace berth::serve {

// The scope of the services' alerts, notices and proposals. No cluster can have this name.
inline constexpr const char* kServicesScope = "";

// What a duty may use during one call.
struct Shift {
  Database& records;
  const LoopSettings& settings;
  const ServiceClock& clock;
  // Why nothing may be started now: a pause, a shutdown, a lost lock or unreadable records. Otherwise
  // empty. Ask before each action.
  std::function<std::string()> reason_to_stop;
  // Sleeps, and meanwhile keeps the cluster watched. For a duty that sees actions through.
  std::function<void(Millis)> wait;
  // Replaces the alerts that this duty raised before.
  std::function<void(std::vector<Alert>)> raise;
  std::function<void(const std::string&)> log;
  // Whether that reason is a shutdown or a lost lock. A duty then leaves what is under way to the next owner.
  std::function<bool()> must_leave = [] { return false; };
  // Throws Blocked if it is lost. For the transaction of a write that leads to an action under no other
  // lease.
  std::function<void()> renew_ownership = [] {};
};

struct ClusterShift : Shift {
  LiveCluster& live;
  std::shared_ptr<const ClusterView> view;
  // The view is new since this duty's last call. Calls in between come about once a second of real time,
  // so that an approval is soon acted on; they must be cheap.
  bool fresh = false;
  // Has the cluster looked at again before any other duty acts. Call it after changing the cluster.
  std::function<void()> outdate_view;
};

// It is called during a pause too. An exception becomes an alert, and the duty is called again later.
class Duty {
 public:
  virtual ~Duty() = default;
  virtual void attend(const ClusterShift& shift) = 0;
};

// The same for all the scaled services together. It is called several times a second.
class ScalingDuty {
 public:
  virtual ~ScalingDuty() = default;
  virtual void attend(const Shift& shift) = 0;
  // In Prometheus's text format. Any thread may ask.
  virtual std::string metrics_page() const = 0;
};

}  // namespace berth::serve
