#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "app/serve/estate.h"
#include "simulate/living/living_cluster.h"

namespace berth::serve {

// A living cluster, seen through a configuration and records as a real one is.
ClusterSource simulated_source(const std::string& name, const std::shared_ptr<LivingCluster>& cluster,
                               const LoopSettings& settings, const std::filesystem::path& records,
                               const ServiceClock& clock);

}  // namespace berth::serve
