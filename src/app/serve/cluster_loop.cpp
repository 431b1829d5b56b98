#include "app/serve/cluster_loop.h"

#include <optional>
#include <utility>
#include <vector>

#include "app/serve/fleet_alerts.h"
#include "app/serve/learning/duties.h"
#include "app/serve/placement_desk.h"
#include "app/serve/plans/plan_duties.h"
#include "app/serve/plans/plan_queue.h"
#include "app/serve/plans/proposal_run.h"
#include "app/serve/stall_watch.h"
#include "app/serve/station.h"
#include "base/remote_error.h"
#include "decide/explain/wording.h"
#include "fleet/fleet.h"
#include "store/recollection.h"

namespace berth::serve {
namespace {

// One lost answer is not worth waking anyone.
constexpr int kFailedLooksToAlert = 2;
constexpr Millis kExplainWaitsEvery = 2 * kSecond;

// Has every check before an action count the room that outside schedulers were promised.
class ReservingInventory : public Inventory {
 public:
  ReservingInventory(std::shared_ptr<Inventory> inner, std::function<void(Snapshot&)> add_reservations)
      : inner_(std::move(inner)), add_reservations_(std::move(add_reservations)) {}

  Snapshot snapshot(Look look, std::vector<std::string>& warnings) override {
    Snapshot snapshot = inner_->snapshot(look, warnings);
    add_reservations_(snapshot);
    return snapshot;
  }
  std::vector<Diagnosis> diagnose() override { return inner_->diagnose(); }

 private:
  std::shared_ptr<Inventory> inner_;
  std::function<void(Snapshot&)> add_reservations_;
};

}  // namespace

class ClusterLoop::Machine {
 public:
  Machine(ClusterSource source, std::shared_ptr<ClusterBoard> board, LoopContext context)
      : source_(std::move(source)),
        board_(std::move(board)),
        models_(source_.name),
        station_(source_.name, source_.settings, std::move(context)) {}
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine() {
    if (station_.is_owner()) take_charge(false);
  }

  void step() {
    if (!live_) station_.attempt("opening", [this] { open(); });
    if (live_) {
      station_.tend_ownership([this](bool owned) { take_charge(owned); });
      keep_desk_with_lock();
      look_when_due();
      if (station_.is_owner()) attend_to_duties();
    }
    station_.publish_alerts();
  }

 private:
  struct Post {
    std::string name;
    std::function<std::unique_ptr<Duty>()> make;
    bool moves_vms = false;
    std::unique_ptr<Duty> duty;
    std::int64_t last_view = 0;
  };

  Millis now() const { return station_.context().clock.now(); }

  void open() {
    try {
      live_ = std::make_unique<LiveCluster>(source_.open());
    } catch (const std::exception& error) {
      note_look(error.what());
      throw;
    }
    inventory_ = live_->cluster.inventory;
    live_->cluster.inventory = std::make_shared<ReservingInventory>(inventory_, [this](Snapshot& snapshot) {
      // In this order, every reservation is either seen by the check or made in knowledge of the action.
      tell_desk_of_journal();
      board_->desk()->add_reservations(snapshot);
    });
    if (live_->cluster.migrations) {
      stalls_ = std::make_shared<StallWatch>(live_->cluster.migrations, [this](std::vector<Alert> alerts) {
        station_.raise("stalls", std::move(alerts));
      });
      live_->cluster.migrations = stalls_;
    }
    station_.connect(*live_->records);
  }

  void take_charge(bool owned) {
    posts_.clear();
    if (stalls_) stalls_->forget_all();
    if (owned) tell_desk_of_journal();
    board_->desk()->set_owned(owned);
    board_->update([owned](ClusterBoard::Status& status) { status.owned = owned; });
    if (!owned) return;
    view_.reset();
    look_at_ = -kNever;
    const Training training = station_.context().trains_inline ? Training::kInline : Training::kInBackground;
    posts_.push_back({"history", history_duty});
    posts_.push_back({"acting", [this] { return acting_duty(board_); }, true});
    if (source_.upgrades) posts_.push_back({"upgrading", [this] { return source_.upgrades(*live_); }, true});
    posts_.push_back({"planning", [this] { return planning_duty(board_->desk()); }});
    posts_.push_back({"learning", [this, training] { return learning_duty(source_, training); }});
  }

  // Whoever is carrying a plan out, or died doing so, its targets' room is spoken for.
  void tell_desk_of_journal() {
    const std::vector<RunRecord> last = past_runs(*live_->records, source_.name, {.most = 1});
    const bool may_go_on = !last.empty() && now() - last.front().applied <= live_->apply.max_plan_age_ms;
    board_->desk()->expect(may_go_on ? unfinished_actions(last.front()) : std::vector<NamedAction>());
  }

  // A lock can be lost while an action is seen through, long before this loop lets go.
  void keep_desk_with_lock() {
    const bool held = station_.holds_lock();
    if (held != board_->desk()->is_owned()) board_->desk()->set_owned(held);
  }

  void note_look(const std::string& problem) {
    failed_looks_ = problem.empty() ? 0 : failed_looks_ + 1;
    board_->update([&problem](ClusterBoard::Status& status) {
      status.problem = problem;
      ++(problem.empty() ? status.looks : status.failed_looks);
    });
  }

  void look_when_due() {
    // A clock that was set back must not stop the looks.
    if (now() < look_at_ && look_at_ - now() <= source_.settings.every_ms) return;
    station_.attempt("looking", [this] {
      try {
        look();
        note_look("");
        station_.raise("reach", {});
      } catch (const RemoteError& error) {
        note_look(error.what());
        if (station_.is_owner() && failed_looks_ >= kFailedLooksToAlert)
          station_.raise("reach", {unreachable_alert(error.what())});
      } catch (const std::exception& error) {
        note_look(error.what());
        throw;
      }
      look_at_ = now() + source_.settings.every_ms;
    });
  }

  // A standby looks too, so that it can answer the API, but it spares the platform the thorough look.
  void look() {
    const Millis began = wall_clock();
    const auto view = std::make_shared<ClusterView>();
    const bool is_owner = station_.is_owner();
    view->snapshot =
        inventory_->snapshot(is_owner ? Inventory::Look::kThorough : Inventory::Look::kQuick, view->warnings);
    view->settings = live_->plan;
    view->settings.goal = source_.settings.goal;
    view->settings.now = view->snapshot.created.value_or(now());
    view->settings.refused = refused_moves(*live_->records, view->snapshot);
    view->can_switch_power = live_->cluster.power != nullptr;
    models_.apply_to(*view, *live_->records);
    const Fleet fleet(view->snapshot);
    for (const HostId host : fleet.hosts()) view->figures.add(figures_of(fleet, host));

    if (is_owner) {
      tell_desk_of_journal();
      station_.raise("fleet", fleet_alerts(*view, fleet));
      if (stalls_) stalls_->forget_ended(view->snapshot);
    }
    view_ = view;
    ++views_;
    view_is_outdated_ = false;
    board_->show(view);
    board_->desk()->refresh(view, began);
  }

  void attend_to_duties() {
    for (Post& post : posts_) {
      if (!view_ || view_is_outdated_) return;
      attend_to(post, [this](Millis duration) { wait(duration); });
    }
    station_.drop_inherited_alerts();
    station_.prune_when_due();
  }

  void attend_to(Post& post, std::function<void(Millis)> wait) {
    station_.attempt(post.name, [&] {
      if (!post.duty) post.duty = post.make();
      // A view that a later look has failed to confirm is no ground for a decision.
      const bool fresh = post.last_view != views_ && failed_looks_ == 0;
      const std::int64_t given = views_;
      Shift shift = station_.shift(post.name, std::move(wait));
      if (post.moves_vms) {
        shift.reason_to_stop = [this, own_reason = std::move(shift.reason_to_stop)] {
          const std::string reason = own_reason();
          return reason.empty() ? board_->desk()->reason_to_wait(*live_->records, source_.name) : reason;
        };
      }
      // An earlier duty may have hung on the records while another replica took over and changed the cluster.
      if (fresh && shift.must_leave()) return;
      post.duty->attend({std::move(shift), *live_, view_, fresh, [this] {
                           view_is_outdated_ = true;
                           look_at_ = -kNever;
                         }});
      post.last_view = given;
    });
  }

  void wait(Millis duration) {
    const ServiceClock& clock = station_.context().clock;
    clock.sleep(duration);
    keep_desk_with_lock();
    look_when_due();
    if (Post& history = posts_.front(); history.last_view != views_) attend_to(history, clock.sleep);
    explain_waits_when_due();
    station_.publish_alerts();
  }

  void explain_waits_when_due() {
    if (std::abs(now() - explained_at_) < kExplainWaitsEvery || !board_->desk()->is_owned()) return;
    explained_at_ = now();
    try {
      explain_waits(*live_->records, source_.name, now());
    } catch (const StorageError&) {
      // The duty that is waiting meets the same fault, and raises the alert.
      return;
    }
  }

  ClusterSource source_;
  std::shared_ptr<ClusterBoard> board_;
  AdoptedModels models_;
  std::unique_ptr<LiveCluster> live_;
  std::shared_ptr<Inventory> inventory_;  // Without the reservations.
  std::shared_ptr<StallWatch> stalls_;    // Null where nothing can migrate.
  Station station_;
  std::vector<Post> posts_;
  std::shared_ptr<const ClusterView> view_;
  std::int64_t views_ = 0;
  bool view_is_outdated_ = false;
  Millis look_at_ = -kNever;
  int failed_looks_ = 0;
  Millis explained_at_ = 0;
};

std::shared_ptr<ClusterBoard> new_board(const ClusterSource& source) {
  return std::make_shared<ClusterBoard>(source.name, source.platform, source.settings,
                                        std::make_shared<PlacementDesk>());
}

ClusterLoop::ClusterLoop(ClusterSource source, std::shared_ptr<ClusterBoard> board, LoopContext context)
    : machine_(std::make_unique<Machine>(std::move(source), std::move(board), std::move(context))) {}

ClusterLoop::~ClusterLoop() = default;

void ClusterLoop::step() { machine_->step(); }

}  // namespace berth::serve
