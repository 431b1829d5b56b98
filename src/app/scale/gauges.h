// The metrics that `berth scale run` serves.
#pragma once

#include <string>
#include <vector>

#include "app/scale/service_loop.h"

namespace berth {

// In Prometheus' text format. A report counts only until `expiry_ms` after its time.
std::string scale_metrics_page(const std::vector<ServiceNews>& latest, Millis now, Millis expiry_ms);

}  // namespace berth
