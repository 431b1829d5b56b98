// A stretch of a live cluster's history, in the form that tuning replays.
#pragma once

#include "app/serve/learning/lifetime_guide.h"
#include "decide/tune/rehearsal.h"

namespace berth::serve {

class RelivedPast {
 public:
  // It holds nothing that happened after the period. Without a guide, lifetimes are judged by age.
  RelivedPast(const Snapshot& snapshot, const Lives& lives, const Period& period, const LifetimeGuide* guide);
  RelivedPast(const RelivedPast&) = delete;
  RelivedPast& operator=(const RelivedPast&) = delete;
  ~RelivedPast() = default;

  const Past& past() const { return past_; }

 private:
  Fleet fleet_;
  Diary diary_;
  Past past_;
};

}  // namespace berth::serve
