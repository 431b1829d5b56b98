#include <algorithm>
#include <map>
#include <utility>

#include "app/serve/learning/backfill.h"
#include "app/serve/learning/duties.h"
#include "app/serve/learning/forecast_issuer.h"
#include "app/serve/learning/savings_meter.h"
#include "store/host_series.h"
#include "store/notices.h"

namespace berth::serve {
namespace {

constexpr const char* kBackfilled = "load filled in";
// Looks that are further apart say nothing of the time between them.
constexpr Millis kLooksMissed = 3;
constexpr Millis kLeastLongGap = 15 * kMinute;

// The hosts' loads in the hour under way.
class HostTally {
 public:
  void add(const ClusterView& view) {
    for (const HostId host : view.figures.ids()) {
      const HostFigures& figures = view.figures[host];
      if (!figures.cpu_used && !figures.memory_used) continue;
      auto& [cpu, memory] = hosts_[view.snapshot.hosts[host].spec.name];
      cpu.add(figures.cpu_used);
      memory.add(figures.memory_used);
    }
  }

  std::map<std::string, HostHour> loads() const {
    std::map<std::string, HostHour> loads;
    for (const auto& [name, use] : hosts_)
      loads[name] = {use.first.mean(), use.first.peak(), use.second.mean()};
    return loads;
  }

 private:
  std::map<std::string, std::pair<Gauge, Gauge>> hosts_;
};

class HistoryDuty : public Duty {
 public:
  void attend(const ClusterShift& shift) override {
    if (!shift.fresh) return;
    const Millis now = shift.view->time();
    record(shift);
    if (const Millis hour = now - now % kHour; hour != hour_) {
      begin_hour(shift, hour);
      fill_in(shift);
    }
    hosts_.add(*shift.view);
    issuer_.issue_if_due(shift.records, shift.live.name, now);
    std::vector<Alert> alerts;
    if (auto alert = issuer_.overload_alert(*shift.view, shift.settings)) alerts.push_back(std::move(*alert));
    shift.raise(std::move(alerts));
  }

 private:
  void record(const ClusterShift& shift) {
    const ClusterView& view = *shift.view;
    const std::string& cluster = shift.live.name;
    const Reading reading = reading_of(view);
    const std::optional<Saving> saving =
        meter_.advance(view, reading, hosts_put_to_sleep(shift.records, cluster, view.snapshot),
                       std::max(kLooksMissed * shift.settings.every_ms, kLeastLongGap));
    shift.records.transaction([&] {
      ClusterSeries(shift.records, cluster).add(view.time(), reading.totals);
      if (saving) add_saving(shift.records, cluster, view.time(), *saving);
    });
  }

  void begin_hour(const ClusterShift& shift, Millis hour) {
    Database& records = shift.records;
    const std::string& cluster = shift.live.name;
    const Millis keep_ms = shift.settings.keep_ms;
    records.transaction([&] {
      store_host_hour(records, cluster, hour_, hosts_.loads());
      ClusterSeries(records, cluster).prune(hour, keep_ms);
      prune_host_series(records, cluster, hour - std::min(keep_ms, kHostSeriesKept));
      prune_forecasts(records, cluster, hour - std::min(keep_ms, IssuedForecast::kTier.keep_ms));
      prune_savings(records, cluster, hour - keep_ms);
    });
    hosts_ = {};
    hour_ = hour;
  }

  static void fill_in(const ClusterShift& shift) {
    const std::string& cluster = shift.live.name;
    const std::shared_ptr<LoadHistory>& history = shift.live.cluster.load_history;
    if (!history || read_notice(shift.records, cluster, kBackfilled)) return;
    try {
      backfill(ClusterSeries(shift.records, cluster), shift.records, *history, shift.view->snapshot,
               shift.view->time());
      post_notice(shift.records, cluster, kBackfilled, {.posted = shift.view->time()});
    } catch (const RemoteError& error) {
      shift.log(std::string("the past load cannot be read, and is asked for again each hour: ") +
                error.what());
    }
  }

  Millis hour_ = -kNever;
  HostTally hosts_;
  SavingsMeter meter_;
  ForecastIssuer issuer_;
};

}  // namespace

std::unique_ptr<Duty> history_duty() { return std::make_unique<HistoryDuty>(); }

}  // namespace berth::serve
