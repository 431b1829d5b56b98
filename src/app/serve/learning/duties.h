// What the loop calls to keep a cluster's history, learn from it, and use what was learned.
// See docs/learning.md.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "app/serve/estate.h"

namespace berth::serve {

// Stores the series and the savings, issues load forecasts, and prunes all three.
std::unique_ptr<Duty> history_duty();

// A virtual clock would outrun a background thread, so it needs its jobs done within the call.
enum class Training : std::uint8_t { kInBackground, kInline };

// Trains challengers, tries them against the models in use, and adopts the winners as far as it may.
std::unique_ptr<Duty> learning_duty(const ClusterSource& source, Training training = Training::kInBackground);

// Keeps one cluster's adopted models at hand. For one thread, on any replica.
class AdoptedModels {
 public:
  explicit AdoptedModels(std::string cluster);
  AdoptedModels(const AdoptedModels&) = delete;
  AdoptedModels& operator=(const AdoptedModels&) = delete;
  ~AdoptedModels();

  // Gives a new view's settings the weights and the lifetime predictions. Call it once they have their time.
  // If it throws a StorageError, the view is as it was, and fit for use.
  void apply_to(ClusterView& view, Database& records);

 private:
  struct Cache;
  std::string cluster_;
  std::unique_ptr<Cache> cache_;
};

// The top of the load forecast's band within `horizon`, over the load now. It may be under 1. Absent unless
// the forecast is current, reaches that far, and has a record of holding what then happened.
std::optional<double> expected_peak_growth(Database& records, const std::string& cluster, Millis now,
                                           Millis horizon);

}  // namespace berth::serve
