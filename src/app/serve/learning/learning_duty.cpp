#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "app/serve/learning/background_training.h"
#include "app/serve/learning/duties.h"
#include "store/audit_trail.h"

namespace berth::serve {
namespace {

constexpr Millis kWaryAfterRollback = 7 * kDay;
constexpr Millis kRetryAfter = kHour;

// Retraining would otherwise bring back much the same model the next day.
bool is_like_a_withdrawn_one(const StoredModel& winner, const std::vector<StoredModel>& models) {
  return std::ranges::any_of(models, [&winner](const StoredModel& model) {
    return model.kind == winner.kind && model.state == ModelState::kRolledBack &&
           (model.summary == winner.summary || winner.trained < model.changed + kWaryAfterRollback);
  });
}

class LearningDuty : public Duty {
 public:
  LearningDuty(std::function<LiveCluster()> open, Training training)
      : open_(std::move(open)), training_(training) {}

  void attend(const ClusterShift& shift) override {
    if (shift.settings.of(Capability::kLearning) == Autonomy::kOff) return;
    if (shift.fresh && !running_ && unstored_.empty()) start_if_due(shift);
    const bool finished = running_ && running_->is_done();
    if (finished) collect(shift);
    if (!shift.fresh && !finished) return;
    if (!unstored_.empty()) store(shift);
    decide(shift);
  }

 private:
  void start_if_due(const ClusterShift& shift) {
    const Millis now = shift.view->time();
    const ModelShelf shelf(shift.records, shift.live.name);
    if (!trained_)
      trained_ = shelf.last_training(ModelKind::kLifetime).value_or(Notice{.posted = -kNever}).posted;
    const Millis every_ms = shift.settings.retrain_every_ms;
    // A training in the future was dated by a clock that has since been put right.
    if (std::abs(now - *trained_) < (failures_.empty() ? every_ms : std::min(every_ms, kRetryAfter))) return;
    if (training_ == Training::kInline) {
      unstored_ = train(shift.records, shift.live.name, *shift.view, {});
    } else {
      running_ = BackgroundTraining::try_to_start(
          [open = open_, cluster = shift.live.name, view = shift.view](const std::stop_token& stop) {
            return train(*open().records, cluster, *view, stop);
          });
      if (!running_) return;
    }
    trained_ = now;
  }

  void collect(const ClusterShift& shift) {
    try {
      unstored_ = std::exchange(running_, nullptr)->take();
    } catch (const std::exception& error) {
      failures_ = {
          {.kind = "training_failed", .text = fmt::format("training could not begin: {}", error.what())}};
      shift.log(failures_.front().text);
    }
  }

  void store(const ClusterShift& shift) {
    store_training(shift.records, shift.live.name, unstored_);
    failures_.clear();
    for (const TrainingResult& training : std::exchange(unstored_, {})) {
      if (!training.failed) continue;
      const std::string& sentence = training.result.excuse;
      failures_.push_back({.kind = "training_failed",
                           .subject = std::string(name_of(training.kind)),
                           .text = sentence.substr(0, sentence.size() - 1)});
    }
  }

  void decide(const ClusterShift& shift) const {
    const ModelShelf shelf(shift.records, shift.live.name);
    shelf.follow_saved_weights(shift.clock.now());
    const std::vector<StoredModel> models = shelf.models();
    std::vector<Alert> alerts = failures_;
    for (const StoredModel& model : models) {
      if (model.state != ModelState::kWaiting) continue;
      const bool automatic = shift.settings.of(Capability::kLearning) == Autonomy::kAuto;
      if (automatic && !is_like_a_withdrawn_one(model, models)) {
        adopt(shift, model);
        continue;
      }
      alerts.push_back(
          {.kind = "model_waiting",
           .subject = std::string(name_of(model.kind)),
           .severity = Alert::Severity::kInfo,
           .text = fmt::format("a better {} model, version {}, waits to be adopted{}", name_of(model.kind),
                               model.version, automatic ? ", since one like it was rolled back" : "")});
    }
    shift.raise(std::move(alerts));
  }

  static void adopt(const ClusterShift& shift, const StoredModel& model) {
    if (!shift.reason_to_stop().empty()) return;
    const ModelShelf shelf(shift.records, shift.live.name);
    bool adopted = false;
    shift.records.transaction([&] {
      // A person may have decided meanwhile.
      adopted = shelf.find(model.id).value_or(StoredModel()).state == ModelState::kWaiting;
      if (adopted) shelf.adopt(model.id, kAutomatic, shift.clock.now());
    });
    if (adopted) shift.log(fmt::format("adopted {}: {}", model.label(), model.summary));
  }

  std::function<LiveCluster()> open_;
  Training training_;
  std::optional<Millis> trained_;
  std::vector<TrainingResult> unstored_;  // Kept through an outage of the records.
  std::vector<Alert> failures_;
  std::unique_ptr<BackgroundTraining> running_;
};

}  // namespace

std::unique_ptr<Duty> learning_duty(const ClusterSource& source, Training training) {
  return std::make_unique<LearningDuty>(source.open, training);
}

}  // namespace berth::serve
