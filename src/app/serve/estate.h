// All that one service looks after, from berth.toml or made up for the demo.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "app/serve/duty.h"
#include "store/state_place.h"

namespace berth::serve {

struct ClusterSource {
  std::string name;
  std::string platform;
  LoopSettings settings;
  // Each call gives connections of its own, for one thread. Nothing remote is contacted but the records.
  std::function<LiveCluster()> open;
  // Empty where no upgrades are configured. The cluster outlives the duty.
  std::function<std::unique_ptr<Duty>(LiveCluster&)> upgrades;
};

struct ServicesSource {
  LoopSettings settings;
  std::function<std::shared_ptr<ScalingDuty>(const ServiceClock&)> open;  // Empty where there are none.
};

struct Estate {
  StatePlace state;
  ServiceClock clock;
  std::vector<ClusterSource> clusters;
  ServicesSource services;
  bool is_demo = false;
};

}  // namespace berth::serve
