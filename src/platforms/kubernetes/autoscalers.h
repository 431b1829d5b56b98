// Existing HPAs and their pods, restated as services that Berth could scale.
#pragma once

#include <string>
#include <vector>

#include "platforms/kubernetes/workloads.h"

namespace berth::kubernetes {

struct DerivedService {
  std::string autoscaler;
  ScaledService service;                  // Unnamed. It has no metrics if none of the HPA's can be restated.
  std::vector<std::string> metric_notes;  // For each metric, where its capacity comes from.
  std::size_t timed_pods = 0;             // Those that the start-up time comes from.
  std::vector<std::string> warnings;
};

// Of all namespaces if `space` is empty. Only reads. A workload that cannot be read gives a warning.
std::vector<DerivedService> derive_services(ApiWorkloads& workloads, const std::string& space);

// "250m", "1.5", "512Mi" or "1e3". Throws InputError.
double parse_quantity(std::string_view text);

}  // namespace berth::kubernetes
