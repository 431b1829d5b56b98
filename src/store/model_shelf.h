// One cluster's learned models: each version with its evidence, and which is in use.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.h"
#include "store/database.h"
#include "store/notices.h"

namespace berth {

enum class ModelKind : std::uint8_t { kLifetime, kForecast, kWeights };
inline constexpr std::array kModelKinds{ModelKind::kLifetime, ModelKind::kForecast, ModelKind::kWeights};
inline constexpr std::array<std::string_view, 3> kModelKindNames{"lifetime", "forecast", "weights"};
inline std::string_view name_of(ModelKind kind) { return kModelKindNames.at(static_cast<std::size_t>(kind)); }

enum class ModelState : std::uint8_t { kWaiting, kAdopted, kRejected, kRetired, kRolledBack };
inline constexpr std::array<std::string_view, 5> kModelStateNames{"waiting", "adopted", "rejected", "retired",
                                                                  "rolled_back"};
inline std::string_view name_of(ModelState state) {
  return kModelStateNames.at(static_cast<std::size_t>(state));
}

// Two losses on data that neither model had learned from.
struct Evidence {
  std::string measure;
  double challenger = 0;
  double champion = 0;
  double margin = 0;  // What the gain had to exceed.
  std::int64_t cases = 0;
  std::string text;
};

struct StoredModel {
  std::int64_t id = 0;  // With the version, given when it is added. No model has 0.
  ModelKind kind = ModelKind::kLifetime;
  std::int64_t version = 0;
  ModelState state = ModelState::kRejected;
  std::string summary;
  Millis trained = 0;
  Millis learned_until = 0;
  Millis changed = 0;
  std::string decided_by;
  std::int64_t replaced = 0;  // The model that was in use when it was adopted.
  Evidence evidence;

  // "lifetime model 3"
  std::string label() const;
};

class ModelShelf {
 public:
  ModelShelf(Database& records, std::string cluster) : records_(records), cluster_(std::move(cluster)) {}

  // The newest first.
  std::vector<StoredModel> models() const;
  std::optional<StoredModel> find(std::int64_t id) const;
  std::optional<StoredModel> in_use(ModelKind kind) const;
  // None for a rejected model.
  std::vector<double> parameters(std::int64_t id) const;

  // It is waiting or rejected. It takes the place of one that waited, and old ones are pruned.
  StoredModel add(StoredModel model, const std::vector<double>& parameters) const;

  // Both are audited, and throw Blocked for a model in the wrong state. Weights also become the cluster's
  // tuned weights, which every command uses.
  StoredModel adopt(std::int64_t id, const std::string& who, Millis now) const;
  StoredModel roll_back(std::int64_t id, const std::string& who, Millis now) const;
  // Retires adopted weights that `berth tune --save` has replaced.
  void follow_saved_weights(Millis now) const;

  // What came of the latest training.
  std::optional<Notice> last_training(ModelKind kind) const;
  void note_training(ModelKind kind, const Notice& note) const;

 private:
  StoredModel required(std::int64_t id) const;
  void set_state(std::int64_t id, ModelState state, const std::string& who, Millis now) const;
  void retire(ModelKind kind, ModelState state, Millis now) const;
  void prune(ModelKind kind) const;

  Database& records_;
  std::string cluster_;
};

}  // namespace berth
