// The sentences and tables that the terminal and the page share.
#pragma once

#include <string>
#include <vector>

#include "report/forecast/result.h"
#include "report/table.h"

namespace berth::forecast_wording {

// With about four significant digits at the size of `typical`, so that a column's points line up.
std::string amount_text(double amount, double typical);
// The size of the forecast's values, for `amount_text`.
double typical_amount(const ForecastResult& result);
// "95%", "99.9%"
std::string level_text(double level);

std::string series_description(const ForecastResult& result);
std::string backtest_description(const ForecastResult& result);
std::string choice_sentence(const ForecastResult& result);
std::string conclusion(const ForecastResult& result);
// Reasons to trust the forecast less.
std::vector<std::string> caveats(const ForecastResult& result);

// A long forecast shows an even spread of its steps, unless `all` are asked for.
Table forecast_table(const ForecastResult& result, bool all = false);
Table backtest_table(const ForecastResult& result);

}  // namespace berth::forecast_wording
