#pragma once

#include <string>

#include "report/forecast/result.h"

namespace berth {

// The latest samples, then the median within its band. Nothing if all would lie on one line.
std::string terminal_plot(const ForecastResult& result);

}  // namespace berth
