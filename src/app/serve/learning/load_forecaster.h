// The forecaster that a cluster uses, and the load that it is given.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "predict/load/forecaster.h"
#include "store/model_shelf.h"

namespace berth::serve {

// It has nothing to learn, and persists until it has seen a day.
inline constexpr std::string_view kBuiltInForecaster = "seasonal-naive";

// The peaks of the cpus used in the finished steps of the last fortnight, from the first that is known.
Series recent_peaks(Database& records, const std::string& cluster, Millis now);
// How long it has samples for.
Millis known_span(const Series& series);

// One that has yet to be fitted.
std::unique_ptr<Forecaster> new_forecaster();
// The built-in one without a model.
std::unique_ptr<Forecaster> stored_forecaster(const ModelShelf& shelf,
                                              const std::optional<StoredModel>& model);

}  // namespace berth::serve
