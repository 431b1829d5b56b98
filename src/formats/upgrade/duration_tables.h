// The tables of past upgrades and of those to be predicted. docs/durations.md describes them.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "predict/duration/history.h"

namespace berth {

// `start`, `type` and `duration_s`; any other column is a feature, named by its `column_key`.
// A header without rows is an empty history. Throws InputError.
DurationHistory read_duration_history(const std::filesystem::path& path, std::vector<std::string>& warnings);

struct PastUpgrade {
  Millis start = 0;
  std::string type;
  Millis duration_ms = 0;
  NamedFeatures features;
};

// The same table, a row at a time.
void read_past_upgrades(const std::filesystem::path& path, std::vector<std::string>& warnings,
                        const std::function<void(const PastUpgrade&)>& take);

// The requests as written, so that they can be written again.
struct DurationRequests {
  std::string file;
  std::vector<std::string> headings;
  struct Row {
    std::vector<std::string> cells;  // One for each heading.
    std::string type;
    NamedFeatures features;
  };
  std::vector<Row> rows;
};

// Only `type` is required. A `predicted_s` from an earlier prediction is left out. Throws InputError.
DurationRequests read_duration_requests(const std::filesystem::path& path, const DurationHistory& history,
                                        std::vector<std::string>& warnings);

}  // namespace berth
