// Holds the services' rounds to their autonomy and to the pause, and shows what they decide.
#include <fmt/core.h>

#include <map>
#include <optional>

#include "app/serve/scaling/rounds.h"
#include "app/serve/scaling/scale_plans.h"
#include "app/serve/scaling/service_ledger.h"
#include "store/audit_trail.h"

namespace berth::serve {
namespace {

bool journal_write(const Shift& shift, const std::string& service, const ScaleChange& change) {
  if (!shift.reason_to_stop().empty()) return false;
  shift.records.transaction([&] {
    shift.renew_ownership();
    add_audit_entry(shift.records,
                    {.time = shift.clock.now(),
                     .who = kAutomatic,
                     .deed = "scale",
                     .detail = fmt::format("{} from {} to {}", service, change.from, change.to)});
  });
  return true;
}

class ServicesDuty : public ScalingDuty {
 public:
  ServicesDuty(std::unique_ptr<ServiceRounds> rounds, Millis real_pause_ms)
      : rounds_(std::move(rounds)), real_pause_ms_(real_pause_ms) {}

  void attend(const Shift& shift) override {
    try {
      work(shift);
    } catch (...) {
      // It may have lost track of what is stored, and no round may act on what it was told before.
      plans_.reset();
      rounds_->hold_still();
      throw;
    }
  }

  std::string metrics_page() const override { return rounds_->metrics_page(); }

 private:
  void work(const Shift& shift) {
    const Autonomy autonomy = shift.settings.of(Capability::kScaling);
    ScalePlans& plans = plans_ ? *plans_ : plans_.emplace(shift, rounds_->services());
    if (autonomy == Autonomy::kOff) return;
    ServiceLedger& ledger =
        ledger_ ? *ledger_ : ledger_.emplace(shift.records, rounds_->services(), real_pause_ms_);

    const std::string stop = shift.reason_to_stop();
    const ScaleHolds holds{.paused = !stop.empty(),
                           .needs_approval = autonomy == Autonomy::kAdvise,
                           .approved = plans.take_approvals(shift, stop)};
    std::map<const ScaledService*, ServiceNews> latest;
    for (ServiceNews& news : rounds_->poll(holds)) {
      ledger.add(news);
      latest[news.service] = std::move(news);
    }
    rounds_->journal_writes(std::bind_front(journal_write, std::cref(shift)));
    for (const auto& [service, news] : latest) {
      tell(shift, news);
      if (holds.needs_approval) plans.review(shift, news);
    }
    if (!latest.empty()) raise(shift, ledger.alerts(), plans.has_pending());
    ledger.post(shift.records, shift.clock.now());
  }

  static void raise(const Shift& shift, std::vector<Alert> alerts, bool has_pending) {
    if (has_pending)
      alerts.push_back(
          {"plan_pending", "scale", Alert::Severity::kInfo, "a plan for scaling awaits approval"});
    shift.raise(std::move(alerts));
  }

  static void tell(const Shift& shift, const ServiceNews& news) {
    const auto& [service, report] = news;
    if (report.action != ScaleAction::kWritten || !report.decision) return;
    shift.log(fmt::format("{} scaled from {} to {}", service->name, report.replicas.value_or(0),
                          count_text(report.instead.value_or(report.decision->replicas), "replica")));
  }

  std::unique_ptr<ServiceRounds> rounds_;
  Millis real_pause_ms_;
  std::optional<ScalePlans> plans_;
  std::optional<ServiceLedger> ledger_;
};

}  // namespace

std::shared_ptr<ScalingDuty> scaling_duty(std::unique_ptr<ServiceRounds> rounds, Millis real_pause_ms) {
  return std::make_shared<ServicesDuty>(std::move(rounds), real_pause_ms);
}

}  // namespace berth::serve
