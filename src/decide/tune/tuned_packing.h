// Packing that keeps itself up to date: it asks again about VMs as they age, follows the shapes that
// are requested, and tunes its weights on the recent past. Not thread-safe.
#pragma once

#include <vector>

#include "decide/pack/slack.h"
#include "decide/policy.h"
#include "decide/tune/diary.h"

namespace berth {

// Its functions are those of a Policy.
class TunedPacking {
 public:
  explicit TunedPacking(const PolicyContext& context);

  void meet(VmId vm, Millis now);
  HostId best_host(VmId vm, const HostWishes& wishes = {});
  void observe(HostId host, const Event& cause);
  Plan review(Millis now, std::size_t max_moves);
  void exchange_state(StateArchive& archive);

 private:
  struct Watched {
    VmId vm;
    Millis met = 0;
    Millis ask_at = 0;
  };

  void ask_again(Millis now);
  void learn_shapes();
  std::vector<std::string> tune(Millis now);

  Fleet& fleet_;
  LifetimePredictor& predictor_;
  PackSettings settings_;
  std::uint64_t seed_;
  double rehearsed_budget_;
  PackScorer scorer_;
  ShapeTally tally_;
  Slack slack_;
  Diary diary_;
  std::vector<Watched> watched_;
  std::size_t met_at_last_shapes_ = 0;
  Millis begin_ = kNever;
  Millis next_hour_ = -kNever;
  Millis next_day_ = kNever;
  Millis next_tuning_ = kNever;
};

}  // namespace berth
