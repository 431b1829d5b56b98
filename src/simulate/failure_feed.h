// A trace's host failures, as the warnings, failures and repairs that follow one another.
#pragma once

#include <algorithm>
#include <vector>

#include "fleet/event.h"
#include "formats/trace/trace.h"

namespace berth {

class FailureFeed {
 public:
  explicit FailureFeed(const Trace& trace) {
    for (const HostFailure& failure : trace.failures) {
      if (failure.end.value_or(kNever) < trace.begin) continue;
      const auto add = [&](Millis time, EventType type) {
        events_.push_back({std::max(time, trace.begin), type, {}, failure.host});
      };
      if (failure.warning_ms > 0) add(failure.start - failure.warning_ms, EventType::kHostWarn);
      add(failure.start, EventType::kHostFail);
      if (failure.end) add(*failure.end, EventType::kHostRepair);
    }
    std::ranges::stable_sort(events_, {}, &Event::time);
  }

  Millis next() const { return taken_ < events_.size() ? events_[taken_].time : kNever; }
  const Event& take() { return events_[taken_++]; }

 private:
  std::vector<Event> events_;
  std::size_t taken_ = 0;
};

}  // namespace berth
