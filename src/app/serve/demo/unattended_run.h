// The service's real loops on one thread and a virtual clock, with nobody there to approve anything.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "app/serve/cluster_loop.h"
#include "app/serve/services_loop.h"

namespace berth::serve {

class UnattendedRun {
 public:
  explicit UnattendedRun(const Estate& estate, const std::function<void(const std::string&)>& log = {});

  // It stops later if a plan is being carried out then.
  void run_until(Millis time);

 private:
  ServiceClock clock_;
  Millis step_ms_ = kNever;
  std::vector<std::unique_ptr<ClusterLoop>> clusters_;
  ServicesLoop::Showcase showcase_;
  std::unique_ptr<ServicesLoop> services_;
};

}  // namespace berth::serve
