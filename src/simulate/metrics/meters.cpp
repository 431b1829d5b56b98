#include "simulate/metrics/meters.h"

#include "simulate/metrics/intervals.h"

namespace berth {

Meters::Meters(const Schedule& schedule, const Fleet& fleet, const History& history,
               const ReplaySettings& settings)
    : fleet_(fleet),
      history_(history),
      now_(schedule.trace().begin),
      interval_ends_(interval_ends(schedule.trace(), settings.metrics.intervals)),
      packing_(fleet),
      load_(fleet, !schedule.trace().usage.times.empty()),
      debt_(schedule, settings) {}

void Meters::advance(Millis time) {
  while (timeline_.size() < interval_ends_.size() && interval_ends_[timeline_.size()] <= time) {
    elapse_to(interval_ends_[timeline_.size()]);
    timeline_.push_back(packing_.close_interval(now_));
    timeline_.back().debt_hosts = debt_.sample(fleet_, history_);
  }
  elapse_to(time);
}

void Meters::elapse_to(Millis time) {
  packing_.elapse(time - now_);
  load_.elapse(time - now_);
  now_ = time;
}

void Meters::observe(const Event& event) {
  packing_.observe(event);
  load_.observe(event);
}

RunResult Meters::result() const {
  RunResult result{.sensitivity = sensitivity(timeline_), .timeline = timeline_};
  packing_.report(result);
  load_.report(result);
  debt_.report(result);
  return result;
}

}  // namespace berth
