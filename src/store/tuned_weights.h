// The weights that `berth tune --save` chose for a cluster.
#pragma once

#include <optional>
#include <string>

#include "decide/pack/settings.h"
#include "store/database.h"

namespace berth {

// The usual ones, until some are saved.
PackWeights tuned_weights(Database& records, const std::string& cluster);
std::optional<Millis> when_weights_were_saved(Database& records, const std::string& cluster);
void save_weights(Database& records, const std::string& cluster, const PackWeights& weights, Millis now);

}  // namespace berth
