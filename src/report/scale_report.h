// The outcome of `berth scale replay`, for a terminal, a program and a browser.
#pragma once

#include <string>
#include <vector>

#include "formats/series/series_reader.h"
#include "simulate/scale_replay.h"

namespace berth {

struct ScaleComparison {
  std::string source;
  SeriesFile input;
  ScaleSettings settings;
  Millis from = 0;             // Within the first replayed row.
  double price = 0;            // Of a replica for an hour.
  std::vector<ScaleRun> runs;  // The last is the one of most interest.

  std::size_t first_row() const {
    return static_cast<std::size_t>((from - input.series.begin) / input.series.step_ms);
  }
};

std::string scale_text(const ScaleComparison& comparison);
std::string scale_json(const ScaleComparison& comparison);
std::string scale_html(const ScaleComparison& comparison);
// The last run's, as CSV.
std::string scale_decisions(const ScaleComparison& comparison);

}  // namespace berth
