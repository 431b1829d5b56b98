// A sample of the recent past, which can be replayed under any weights. Immutable, so safe to share.
#pragma once

#include <memory>
#include <vector>

#include "base/random.h"
#include "decide/pack/settings.h"
#include "decide/pack/shapes.h"
#include "decide/pack/slack.h"
#include "decide/tune/diary.h"

namespace berth {

// What the policy knows when it tunes.
struct Past {
  const Fleet& fleet;
  const Diary& diary;
  std::shared_ptr<const UsableRoom> room;
  Slack slack;
  Millis now = 0;
  double move_budget = 0;
  RectifySettings rectify;
};

// The part of the diary that is replayed. A large fleet is sampled, so that a replay still spans days.
struct Window {
  explicit Window(const Past& past);

  double fleet_share = 1;
  IdVector<VmId, Stay> opening;
  std::span<const DiaryEntry> entries;
  std::size_t requests = 0;
};

struct Performance {
  double density = 0;
  std::size_t rejected = 0;
};

// Moves are instant, and rules, tags and load are left out.
class Rehearsal {
 public:
  Rehearsal(const Past& past, const Window& window, const Random& random);

  Performance replay(const PackWeights& weights) const;

 private:
  class Stage;

  const Past& past_;
  Millis begin_;
  IdVector<HostId, HostSpec> hosts_;
  IdVector<VmId, VmId> originals_;
  IdVector<VmId, Stay> standing_;
  std::vector<DiaryEntry> entries_;  // Their hosts tell only whether the VM runs.
};

}  // namespace berth
