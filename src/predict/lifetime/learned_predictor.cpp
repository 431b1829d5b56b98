#include "predict/lifetime/learned_predictor.h"

#include <utility>

namespace berth {
namespace {

constexpr std::size_t kMaxCachedAnswers = 200'000;

}  // namespace

void LearnedPredictor::adopt(std::shared_ptr<const LifetimeModel> model) {
  model_ = std::move(model);
  cache_.clear();
  ++counts_.models;
}

SurvivalCurve LearnedPredictor::predict(VmId vm, Millis now) {
  const LifetimeAnswer found = answer(Question::about(history_, vm, now));
  ++counts_.predictions;
  if (!found.from_classifier) ++counts_.fallbacks;
  return found.curve;
}

LifetimeAnswer LearnedPredictor::answer(const Question& question) {
  if (!use_cache_) return model_->answer(question);
  const std::uint64_t key = question.fingerprint();
  if (const auto cached = cache_.find(key); cached != cache_.end()) {
    ++counts_.cache_hits;
    return cached->second;
  }
  if (cache_.size() >= kMaxCachedAnswers) cache_.clear();
  return cache_.emplace(key, model_->answer(question)).first->second;
}

}  // namespace berth
