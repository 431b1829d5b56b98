// A forecast, in each form that Berth gives it. Each ends with a newline.
#pragma once

#include <string>

#include "report/forecast/result.h"

namespace berth {

std::string forecast_text(const ForecastResult& result, bool all = false);

// Absent scores are null, shares are fractions and times are seconds.
std::string forecast_json(const ForecastResult& result);

// The same on one line, with what a page draws. web/forecast/data.ts declares its shape.
std::string forecast_chart_json(const ForecastResult& result);

// One page with charts, which loads nothing from outside.
std::string forecast_html(const ForecastResult& result);

}  // namespace berth
