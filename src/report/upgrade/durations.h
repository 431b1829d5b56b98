// Predicted durations, and what they rest on.
#pragma once

#include <string>
#include <vector>

#include "formats/upgrade/duration_tables.h"
#include "predict/duration/model.h"

namespace berth {

struct DurationPredictions {
  DurationSettings settings;
  std::vector<DurationSummary> types;
  DurationRequests requests;
  std::vector<DurationEstimate> estimates;  // One for each request.
};

// The requests, with `predicted_s` added. For a terminal, control characters are spelt out.
std::string predictions_csv(const DurationPredictions& predictions, bool for_terminal);
// Each type's model and coverage, and which predictions are cautious ones.
std::string prediction_notes(const DurationPredictions& predictions);
std::string predictions_json(const DurationPredictions& predictions);

}  // namespace berth
