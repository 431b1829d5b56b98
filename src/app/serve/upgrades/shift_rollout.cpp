#include "app/serve/upgrades/shift_rollout.h"

#include <algorithm>
#include <set>
#include <utility>

#include "app/serve/plans/plan_duties.h"
#include "store/upgrade_journal.h"

namespace berth::serve {
namespace {

constexpr Millis kGiveWayFor = kMinute;

// The drains are the approver's too, and not those of the user that the service runs as.
class ApproversJournal : public UpgradeJournal {
 public:
  ApproversJournal(Lease& lease, std::string approver, std::int64_t plan)
      : UpgradeJournal(lease), log_(lease), approver_(std::move(approver)), plan_(plan) {}

  void add_plan(RunRecord& run) override {
    run.applied_by = approver_;
    if (plan_ > 0) run.summary = journal_summary(plan_, run.summary);
    log_.add(run);
  }

 private:
  ActionLog log_;
  std::string approver_;
  std::int64_t plan_;
};

// Stopping the rollout instead would put back the hosts that are half drained.
class YieldingAgenda : public AgendaSource {
 public:
  YieldingAgenda(AgendaSource& inner, std::function<bool()> must_give_way)
      : inner_(inner), must_give_way_(std::move(must_give_way)) {}

  Agenda plan(const Snapshot& snapshot, const CampaignProgress& progress,
              const std::set<std::string>& set_aside, Millis now, Reach reach) override {
    Agenda agenda = inner_.plan(snapshot, progress, set_aside, now, reach);
    if (reach == Reach::kThisWindow && !agenda.due.empty() && must_give_way_()) {
      agenda.due.clear();
      agenda.next_start = now + kGiveWayFor;
    }
    return agenda;
  }
  HostDuties duties(const Snapshot& snapshot) const override { return inner_.duties(snapshot); }
  void runs_on(const std::string& host) override { inner_.runs_on(host); }

 private:
  AgendaSource& inner_;
  std::function<bool()> must_give_way_;
};

}  // namespace

std::optional<RolloutEnd> drive_rollout(const ClusterShift& shift, Lease& lease, const UpgradeSetup& setup,
                                        AgendaSource& agenda, RolloutOrder order) {
  bool host_finished = false;
  std::set<std::string> warned;
  RolloutOptions& options = order.options;
  options.apply = shift.live.apply;
  options.moves.clock = shift.clock.now;
  options.moves.is_interrupted = [&shift] { return !shift.reason_to_stop().empty(); };
  options.moves.on_warning = [&](const std::string& text) {
    if (warned.insert(text).second) shift.log(text);
  };
  options.on_news = [&](const VisitRecord& visit, const std::string& text) {
    shift.log(visit.host + ": " + text);
    host_finished = host_finished || visit.ended || visit.in_repair;
  };

  ApproversJournal journal(lease, options.run_by, order.plan);
  YieldingAgenda yielding(agenda, std::move(order.must_give_way));
  Rollout rollout({shift.live.cluster, journal, *setup.hosts, setup.rollout.gates, yielding},
                  setup.rollout.settings, std::move(options), read_campaign(shift.records, shift.live.name));
  while (true) {
    std::string why = shift.reason_to_stop();
    // Asked second, so that a shutdown is never taken for a pause, which would cancel the visits.
    if (shift.must_leave()) return std::nullopt;
    if (why.empty()) why = order.reason_to_stop();
    if (!why.empty()) rollout.stop(why);
    const Millis wait = rollout.tick();
    if (rollout.end()) return rollout.end();
    if (std::exchange(host_finished, false)) order.on_host_finished();
    shift.wait(std::max(wait, setup.least_wait_ms));
  }
}

}  // namespace berth::serve
