#include "store/issued_forecasts.h"

#include <cmath>

#include "store/number_list.h"

namespace berth {

void store_forecast(Database& records, const std::string& cluster, const IssuedForecast& forecast) {
  std::vector<double> millicpus;
  // Outwards, so that rounding cannot put a steady load outside its band.
  for (const ForecastBand& band : forecast.steps) {
    millicpus.insert(millicpus.end(), {std::floor(band.lower * kCpu), std::round(band.median * kCpu),
                                       std::ceil(band.upper * kCpu)});
  }
  records.run("INSERT INTO forecasts VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
              {cluster, forecast.begin, forecast.issued, forecast.model, forecast.last_load,
               std::int64_t{forecast.reliable ? 1 : 0}, numbers_text(millicpus)});
}

std::vector<IssuedForecast> issued_forecasts(Database& records, const std::string& cluster, Millis from,
                                             Millis to) {
  std::vector<IssuedForecast> forecasts;
  records.run(
      "SELECT begun, issued, model, last_load, reliable, bands FROM forecasts "
      "WHERE cluster = ? AND begun >= ? AND begun <= ? ORDER BY begun",
      {cluster, from, to}, [&forecasts](const Database::Row& row) {
        forecasts.push_back({row.integer(0), row.integer(1), row.text(2), row.real(3), row.integer(4) != 0});
        const std::vector<double> numbers = stored_numbers(row.text(5), 3);
        for (std::size_t at = 0; at < numbers.size(); at += 3)
          forecasts.back().steps.push_back(
              {numbers[at] / kCpu, numbers[at + 1] / kCpu, numbers[at + 2] / kCpu});
      });
  return forecasts;
}

void prune_forecasts(Database& records, const std::string& cluster, Millis before) {
  records.run("DELETE FROM forecasts WHERE cluster = ? AND begun < ?", {cluster, before});
}

}  // namespace berth
