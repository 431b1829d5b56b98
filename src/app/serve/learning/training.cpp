#include "app/serve/learning/training.h"

#include <fmt/core.h>

#include "app/serve/learning/load_forecaster.h"
#include "app/serve/learning/trial.h"

namespace berth::serve {
namespace {

// Returns what came of it.
std::string shelve(const ModelShelf& shelf, const TrainingResult& training) {
  const std::optional<Contender>& contender = training.result.contender;
  if (!contender) return training.result.excuse;
  if (shelf.in_use(training.kind).value_or(StoredModel()).id != training.champion)
    return "The model in use was changed during the trial, so that says nothing.";
  const bool won = challenger_won(contender->evidence);
  const StoredModel model = shelf.add({.kind = training.kind,
                                       .state = won ? ModelState::kWaiting : ModelState::kRejected,
                                       .summary = contender->summary,
                                       .trained = training.time,
                                       .learned_until = contender->learned_until,
                                       .evidence = contender->evidence},
                                      contender->parameters);
  return fmt::format("Version {} {} its trial.", model.version, won ? "won" : "did not win");
}

}  // namespace

std::string_view built_in_name(ModelKind kind) {
  if (kind == ModelKind::kLifetime) return "judging by age alone";
  return kind == ModelKind::kForecast ? kBuiltInForecaster : "the usual or saved weights";
}

std::vector<TrainingResult> train(Database& records, const std::string& cluster, const ClusterView& view,
                                  const std::stop_token& stop) {
  std::optional<Lives> lives;
  const auto hold = [&](ModelKind kind, const Challenge& challenge) {
    if (kind == ModelKind::kForecast) return challenge_forecaster(challenge);
    if (!lives) lives = read_lives(records, cluster, view.snapshot, view.time());
    return kind == ModelKind::kLifetime ? challenge_lifetimes(challenge, *lives)
                                        : challenge_weights(challenge, *lives);
  };
  std::vector<TrainingResult> results;
  for (const ModelKind kind : kModelKinds) {
    if (stop.stop_requested()) break;
    TrainingResult& training = results.emplace_back(TrainingResult{.kind = kind, .time = view.time()});
    try {
      const std::optional<StoredModel> champion = ModelShelf(records, cluster).in_use(kind);
      training.champion = champion ? champion->id : 0;
      training.result = hold(kind, {records, cluster, view.snapshot, view.time(), champion, stop});
    } catch (const std::exception& error) {
      training.result.excuse = fmt::format("Training failed: {}.", error.what());
      training.failed = true;
    }
  }
  return results;
}

void store_training(Database& records, const std::string& cluster,
                    const std::vector<TrainingResult>& results) {
  const ModelShelf shelf(records, cluster);
  records.transaction([&] {
    for (const TrainingResult& training : results)
      shelf.note_training(training.kind, {shelve(shelf, training), training.time});
  });
}

}  // namespace berth::serve
