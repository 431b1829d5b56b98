// Reads a series: a table with `time`, then the load, then any related metrics.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "predict/load/series.h"

namespace berth {

namespace limits {

inline constexpr std::size_t kSeriesMetrics = 256;
inline constexpr std::size_t kSeriesCells = 50'000'000;  // Counting missing rows.
inline constexpr double kSeriesValue = 1e100;            // Either side of zero, so that sums stay finite.

}  // namespace limits

struct SeriesFile {
  Series series;                   // It has a row, and the load has a value.
  std::vector<std::string> names;  // By metric.
  bool dated = false;              // Times are dates, or seconds since 1970.
};

// Puts the rows in order, on the even steps that their times suggest. Throws InputError.
SeriesFile read_series(const std::filesystem::path& path, std::vector<std::string>& warnings);

}  // namespace berth
