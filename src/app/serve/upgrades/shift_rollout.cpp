#include "app/serve/upgrades/shift_rollout.h"

#include <algorithm>
#include <set>
#include <utility>

#include "store/upgrade_journal.h"

namespace berth::serve {
namespace {

// The drains are the approver's too, and not those of the user that the service runs as.
class ApproversJournal : public UpgradeJournal {
 public:
  ApproversJournal(Lease& lease, std::string approver)
      : UpgradeJournal(lease), log_(lease), approver_(std::move(approver)) {}

  void add_plan(RunRecord& run) override {
    run.applied_by = approver_;
    log_.add(run);
  }

 private:
  ActionLog log_;
  std::string approver_;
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

  ApproversJournal journal(lease, options.run_by);
  Rollout rollout({shift.live.cluster, journal, *setup.hosts, setup.rollout.gates, agenda},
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
