#include "simulate/metrics/meters.h"

#include "simulate/metrics/intervals.h"

namespace berth {
namespace {

double penalties(const RunResult& result, double batch_wait_hours, const Prices& prices) {
  const WebResult web = result.web.value_or(WebResult());
  const auto missed = static_cast<double>(result.batch.value_or(BatchResult()).missed_deadlines);
  return batch_wait_hours * prices.batch_wait_per_hour + missed * prices.missed_deadline +
         web.slow_hours * prices.web_slow_per_hour + web.very_slow_hours * prices.web_very_slow_per_hour +
         web.down_hours * prices.web_down_per_hour;
}

}  // namespace

Meters::Meters(const Schedule& schedule, const Fleet& fleet, const History& history, const Demand& demand,
               const ReplaySettings& settings)
    : fleet_(fleet),
      history_(history),
      prices_(settings.policy.prices),
      now_(schedule.trace().begin),
      interval_ends_(interval_ends(schedule.trace(), settings.metrics.intervals)),
      packing_(fleet),
      load_(schedule.trace(), fleet, demand, settings),
      wait_(fleet, history),
      debt_(schedule, settings),
      breach_(schedule, fleet) {}

void Meters::advance(Millis time) {
  if (time > now_) load_.end_instant();
  while (timeline_.size() < interval_ends_.size() && interval_ends_[timeline_.size()] <= time) {
    elapse_to(interval_ends_[timeline_.size()]);
    timeline_.push_back(packing_.close_interval(now_));
    timeline_.back().debt_hosts = debt_.sample(fleet_, history_);
    load_.close_interval(timeline_.back());
  }
  elapse_to(time);
}

void Meters::elapse_to(Millis time) {
  packing_.elapse(time - now_);
  breach_.elapse(time - now_);
  now_ = time;
}

void Meters::observe(const Event& event) {
  packing_.observe(event);
  wait_.observe(event);
  breach_.observe(event);
  if (event.type == EventType::kPowerOn) ++power_ons_;
}

void Meters::report(RunResult& result) const {
  result.sensitivity = sensitivity(timeline_);
  result.timeline = timeline_;
  result.power_ons = power_ons_;
  packing_.report(result);
  load_.report(result);
  wait_.report(result);
  debt_.report(result);
  breach_.report(result);
  if (result.money) result.money->penalties = penalties(result, wait_.batch_hours(), prices_);
}

}  // namespace berth
