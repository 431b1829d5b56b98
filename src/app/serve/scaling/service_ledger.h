// Each service's latest round and last day, kept in the records for every replica to show.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "app/scale/service_loop.h"
#include "store/alerts.h"

namespace berth::serve {

class ServiceLedger {
 public:
  // It goes on from the stored histories, and drops those of services that are gone.
  ServiceLedger(Database& records, const std::vector<ScaledService>& services, Millis real_pause_ms);

  void add(const ServiceNews& news);
  // Writes what has changed. A change of nothing but the load waits for up to a minute.
  void post(Database& records, Millis now);

  std::vector<Alert> alerts() const;

 private:
  struct Page {
    ServiceNews latest;
    std::string gist;
    std::string problem;  // As it was first worded.
    std::deque<std::string> history;
    Millis last_point = -kNever;
    bool history_changed = false;
  };

  std::map<std::string, Page> pages_;
  Millis real_pause_ms_;
  Millis really_posted_at_ = 0;
  Millis due_at_ = kNever;
  Millis posted_at_ = 0;
};

}  // namespace berth::serve
