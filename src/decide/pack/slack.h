// The share of the occupied hosts' cpus that is free and could be used, over about the last day.
#pragma once

#include <cmath>

#include "decide/pack/scorer.h"

namespace berth {

struct Slack {
  double usable = 0;
  double occupied = 0;

  double share() const { return occupied > 0 ? usable / occupied : PackScorer::kUsualSlack; }

  // Call it once an hour.
  void measure(const Fleet& fleet, const UsableRoom& room) {
    constexpr double kKept = 0.96;
    usable *= kKept;
    occupied *= kKept;
    for (const HostId host : fleet.hosts()) {
      if (!fleet.occupied(host)) continue;
      usable += room.in(fleet.free(host));
      occupied += static_cast<double>(fleet.capacity(host).cpus);
    }
  }
};

}  // namespace berth
