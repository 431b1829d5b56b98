// Answers from the latest adopted model, through a cache that never changes an answer.
#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>

#include "fleet/history.h"
#include "predict/lifetime/model.h"
#include "predict/lifetime/predictor.h"

namespace berth {

class LearnedPredictor : public LifetimePredictor {
 public:
  struct Counts {
    std::size_t predictions = 0;
    std::size_t cache_hits = 0;
    std::size_t fallbacks = 0;
    std::size_t models = 0;
  };

  // Until a model is adopted, every VM is long-lived.
  LearnedPredictor(const History& history, bool use_cache) : history_(history), use_cache_(use_cache) {}

  void adopt(std::shared_ptr<const LifetimeModel> model);
  SurvivalCurve predict(VmId vm, Millis now) override;

  const Counts& counts() const { return counts_; }

 private:
  LifetimeAnswer answer(const Question& question);

  const History& history_;
  bool use_cache_;
  std::shared_ptr<const LifetimeModel> model_ = std::make_shared<LifetimeModel>();
  std::unordered_map<std::uint64_t, LifetimeAnswer> cache_;
  Counts counts_;
};

}  // namespace berth
