// Decides when to propose, to run and to take up what another process left.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "app/serve/plans/plan_queue.h"
#include "app/serve/upgrades/campaign_alerts.h"
#include "app/serve/upgrades/campaign_watch.h"
#include "app/serve/upgrades/shift_rollout.h"
#include "app/serve/upgrades/window_plan.h"
#include "app/upgrade/run_campaign.h"
#include "base/blocked.h"
#include "store/action_log.h"
#include "store/audit_trail.h"

namespace berth::serve {
namespace {

constexpr Millis kAskForLeaseEvery = 15 * kSecond;
constexpr Millis kRetryEvery = 2 * kMinute;
constexpr Millis kRetryStuckEvery = 15 * kMinute;

UpgradeSetup for_service(UpgradeSetup setup, const LiveCluster& live) {
  setup.upgrade.settings.can_hand_over = false;
  complete_settings(setup.rollout, setup.upgrade.settings, live.plan);
  return setup;
}

// A person who asks for a drain should not have to wait for the end of the window.
std::optional<PlanProposal> plan_with_right_of_way(const ClusterShift& shift) {
  return PlanQueue(shift.records, shift.live.name).first_of_a_person();
}

class CampaignDuty : public Duty {
 public:
  CampaignDuty(LiveCluster& live, UpgradeSetup setup)
      : setup_(for_service(std::move(setup), live)), watch_(live, setup_) {}

  void attend(const ClusterShift& shift) override {
    if (since_ == 0) since_ = shift.clock.now();
    if (!has_looked_for_plan_) plan_ = WindowPlan::find_open(shift);
    has_looked_for_plan_ = true;
    if (shift.settings.of(Capability::kUpgrades) == Autonomy::kOff) {
      if (!is_off_ || shift.fresh) stand_down(shift);
      return;
    }
    is_off_ = false;
    if (plan_) {
      const PlanProposal::State before = plan_->proposal().state;
      plan_->reread(shift);
      if (plan_->proposal().state != before) {
        is_up_to_date_ = false;
        next_try_ = 0;
      }
    }
    if (shift.fresh || !is_up_to_date_) catch_up(shift, shift.view->snapshot);
    if (setup_.hosts && is_up_to_date_ && shift.clock.now() >= next_try_) work_if_due(shift);
  }

 private:
  void stand_down(const ClusterShift& shift) {
    watch_.check_journal(shift);
    if (!is_off_) {
      if (plan_) plan_->end(shift, watch_.standing().progress, "upgrades are off");
      plan_.reset();
      watch_.remove_calendar(shift);
    }
    is_off_ = true;
    is_up_to_date_ = false;
    shift.raise(alerts_of_neglect(shift, watch_.standing()));
  }

  void raise_all(const ClusterShift& shift) {
    std::vector<Alert> alerts = campaign_alerts(watch_);
    if (!setup_.hosts)
      std::ranges::move(alerts_of_neglect(shift, watch_.standing()), std::back_inserter(alerts));
    if (!trouble_.empty())
      alerts.push_back({.kind = "upgrade_stopped", .text = "upgrades are held up: " + trouble_});
    if (plan_ && plan_->proposal().state == PlanProposal::State::kPending)
      alerts.push_back(
          {"plan_pending", "upgrade", Alert::Severity::kInfo, "a plan for upgrades awaits approval"});
    shift.raise(std::move(alerts));
  }

  void check_list(const ClusterShift& shift) {
    if (!watch_.check_list(shift.clock.now())) return;
    shift.log("the list of pending upgrades has changed");
    if (plan_) plan_->note_new_list();
    next_try_ = 0;
  }

  void catch_up(const ClusterShift& shift, const Snapshot& snapshot) {
    is_up_to_date_ = false;
    check_list(shift);
    if (watch_.check_journal(shift)) next_try_ = 0;
    watch_.update_calendar(shift, snapshot);
    const CampaignStanding& standing = watch_.standing();
    const std::optional<Calendar>& calendar = watch_.calendar();
    if (plan_) plan_->review(shift, standing, calendar);
    if (plan_ && !plan_->proposal().is_open()) plan_.reset();
    if (!plan_ && setup_.hosts && standing.halt.empty() && !standing.is_under_way && calendar &&
        calendar->offer) {
      // It may be stored although adding it fails.
      has_looked_for_plan_ = false;
      plan_ = WindowPlan::propose(shift, *calendar->offer);
      has_looked_for_plan_ = true;
      if (plan_) next_try_ = 0;
    }
    if (!has_work(shift)) trouble_.clear();
    raise_all(shift);
    is_up_to_date_ = true;
  }

  // The plan, if visits may be begun under it now.
  WindowPlan* plan_in_force(const ClusterShift& shift) {
    const Millis now = shift.clock.now();
    const CampaignStanding& standing = watch_.standing();
    // A visit that was approved for an earlier window is brought to its end first, and gets no more time.
    const bool is_late = now > standing.window_end && !is_automatic(shift.settings);
    const bool may_begin = standing.halt.empty() && watch_.calendar() && !is_late;
    return may_begin && plan_ && plan_->is_approved(shift.settings) && plan_->permit().covers(now) ? &*plan_
                                                                                                   : nullptr;
  }

  bool has_work(const ClusterShift& shift) {
    const CampaignStanding& standing = watch_.standing();
    return standing.is_under_way || shift.clock.now() >= standing.soak_end || plan_in_force(shift) != nullptr;
  }

  void wait(const ClusterShift& shift, const std::string& why) {
    if (plan_ && plan_->is_approved(shift.settings)) plan_->wait(shift, why);
  }

  void work_if_due(const ClusterShift& shift) {
    if (!has_work(shift)) {
      if (plan_ && shift.clock.now() < plan_->permit().window.begin) wait(shift, "it waits for its window");
      return;
    }
    const std::string stop = shift.reason_to_stop();
    if (shift.must_leave()) return;
    const bool takes_up = watch_.standing().is_under_way;
    if (!stop.empty() && !takes_up) {
      wait(shift, stop);
      return;
    }

    std::optional<Lease> lease;
    next_try_ = shift.clock.now() + kAskForLeaseEvery;
    try {
      lease.emplace(shift.records, shift.live.name);
    } catch (const Blocked&) {
      wait(shift, "it waits for other actions on the cluster to end");
      return;
    }
    next_try_ = shift.clock.now() + kRetryEvery;
    // Whoever had the lease may have changed the journal.
    if (watch_.check_journal(shift)) {
      is_up_to_date_ = false;
      next_try_ = 0;
      return;
    }
    // A rollout would give the rest of that plan up.
    const std::optional<RunRecord> other = ActionLog(*lease).unfinished();
    if (other && !is_for_upgrade(other->digest) && !takes_up) {
      wait(shift, fmt::format("it waits for the end of plan {} of berth history", other->number));
      return;
    }
    work(shift, *lease);
  }

  RolloutOrder order_for(const ClusterShift& shift, WindowPlan* plan) {
    const std::string& earlier = watch_.standing().run_by;
    RolloutOrder order{.options = {.since = since_, .run_by = earlier.empty() ? kAutomatic : earlier}};
    if (plan != nullptr) {
      const PlanProposal& proposal = plan->proposal();
      order.options.since = std::max(since_, proposal.created);
      order.options.run_by = proposal.decided_by;
      order.plan = proposal.id;
      if (proposal.decided_by != kAutomatic) order.options.moves.approved_vms = plan->permit().vms;
    }
    // Such a visit starts no more commands, as in a pause.
    const bool is_disowned = plan == nullptr && !is_automatic(shift.settings);
    order.reason_to_stop = [this, &shift, plan, is_disowned]() -> std::string {
      check_list(shift);
      if (plan == nullptr)
        return is_disowned && watch_.standing().is_under_way ? "no approval covers it now" : "";
      plan->reread(shift);
      return plan->proposal().is_open() ? "" : "its plan was dismissed";
    };
    order.must_give_way = [&shift] { return plan_with_right_of_way(shift).has_value(); };
    order.on_host_finished = [this, &shift, plan] {
      if (plan != nullptr) plan->note_progress();
      watch_.check_journal(shift);
      if (!watch_.is_calendar_new(shift.clock.now())) {
        if (const std::optional<Snapshot> snapshot = look(shift)) watch_.update_calendar(shift, *snapshot);
      }
      raise_all(shift);
    };
    return order;
  }

  static std::optional<Snapshot> look(const ClusterShift& shift) {
    try {
      std::vector<std::string> warnings;
      return shift.live.cluster.inventory->snapshot(Inventory::Look::kQuick, warnings);
    } catch (const RemoteError&) {
      return std::nullopt;
    }
  }

  void work(const ClusterShift& shift, Lease& lease) {
    WindowPlan* plan = plan_in_force(shift);
    if (plan != nullptr && !plan->begin(shift)) return;
    // Without a plan nothing is begun, but in `auto` a visit that was left may go on in the open window.
    const UpgradePermit nothing{.window =
                                    is_automatic(shift.settings) ? Stretch{-kNever, kNever} : Stretch()};
    watch_.agenda().keep_to(plan != nullptr ? plan->permit() : nothing);
    is_up_to_date_ = false;
    shift.outdate_view();
    const std::optional<RolloutEnd> end =
        drive_rollout(shift, lease, setup_, watch_.agenda(), order_for(shift, plan));
    shift.outdate_view();
    if (!end) return;

    watch_.distrust_journal();
    watch_.check_journal(shift);
    take_note(shift, *end, plan);
    if (const std::optional<Snapshot> snapshot = look(shift)) catch_up(shift, *snapshot);
  }

  void take_note(const ClusterShift& shift, const RolloutEnd& end, WindowPlan* plan) {
    using Kind = RolloutEnd::Kind;
    const Millis now = shift.clock.now();
    trouble_ = end.kind == Kind::kRemote ? end.reason : "";
    next_try_ = now + kRetryEvery;
    if (end.kind == Kind::kStopped) {
      // The hosts that it put back did nothing wrong, so they need no rest.
      since_ = now + 1;
      wait(shift, end.reason);
    } else if (plan == nullptr || end.kind == Kind::kRemote) {
      wait(shift, end.reason);
    } else if (end.kind == Kind::kResting && end.until < plan->permit().window.end) {
      next_try_ = end.until;
      const std::optional<PlanProposal> first = plan_with_right_of_way(shift);
      wait(shift, "it waits for " + (first ? fmt::format("plan {}", first->id) : end.reason));
    } else {
      next_try_ = std::min(now + kRetryStuckEvery, std::max(watch_.standing().soak_end, next_try_));
      plan->note_stuck(now);
      wait(shift, "the rest cannot be begun now" + (end.blockers.empty() ? "" : ": " + end.blockers.front()));
    }
  }

  UpgradeSetup setup_;
  CampaignWatch watch_;
  std::optional<WindowPlan> plan_;
  bool has_looked_for_plan_ = false;
  bool is_off_ = false;
  bool is_up_to_date_ = false;
  Millis since_ = 0;  // A host whose visit was cancelled after this rests until the next window.
  Millis next_try_ = 0;
  std::string trouble_;
};

}  // namespace

std::unique_ptr<Duty> upgrade_duty(LiveCluster& live, UpgradeSetup setup) {
  return std::make_unique<CampaignDuty>(live, std::move(setup));
}

}  // namespace berth::serve
