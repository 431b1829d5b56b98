// Carries one plan out on a cluster, through the executor. It may be new, or left by a process that
// died. Intent is journalled before each action, and the cluster is looked at just before it starts.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "control/action_driver.h"
#include "control/apply_settings.h"
#include "control/fresh_view.h"
#include "control/load_check.h"

namespace berth {

// Why nothing more is started.
struct Halt {
  enum class Cause : std::uint8_t { kAsked, kBlackout, kFailures, kRemote };

  Cause cause = Cause::kAsked;
  std::string reason;
};

struct RunOptions {
  std::function<Millis()> clock;
  std::set<std::string> approved_vms;    // Those with `advise` automation that may move.
  std::set<std::string> measured_hosts;  // Those whose CPU use the plan counts on.
  bool waits_out_blackouts = false;
  std::function<bool()> is_interrupted;  // Asked before each start.
  // For each change of an action's state, and each sight of a migration's progress.
  std::function<void(std::size_t, const ActionRecord&, std::optional<double>)> on_news;
  std::function<void(const std::string&)> on_warning;
};

class PlanRun : private Ground, private Journal {
 public:
  PlanRun(const Cluster& cluster, RunJournal& journal, ApplySettings settings, RunRecord record,
          RunOptions options);

  // One round of asking and starting. Returns how long to wait before the next.
  Millis tick();
  // Nothing is under way that can still be followed, and nothing more will start.
  bool ended() const;
  // Nothing is under way, and only a blackout keeps the next action back.
  bool sits_out_blackout();

  // What has not started stays in the journal, and can be resumed.
  void halt(Halt why);
  // The same, and what has not started is given up.
  void drop_waiting(const std::string& why);
  // Warnings about the cluster that need not be repeated.
  void know_of(const std::vector<std::string>& warnings) {
    snapshot_warnings_.insert(warnings.begin(), warnings.end());
  }
  void abort_moves() { aborting_ = true; }

  const RunRecord& record() const { return record_; }
  const std::optional<Halt>& halted() const { return halt_; }

 private:
  // Of an action that is under way.
  struct Watch {
    Millis next_look = 0;
    Millis may_begin_until = -kNever;  // A request that got no answer may still take effect.
    std::optional<Millis> silent_since;
    std::string stall;
    bool abort_asked = false;
    bool given_up = false;
  };

  bool is_done(const Action& action) override;
  std::optional<std::string> fault(const Action& action) override;
  void expect(const Action& action, Millis now) override;
  void record(Millis time, ActionId id, const Action& action, ActionState state,
              std::string_view detail) override;

  Plan numbered_plan();
  NamedAction named(const Action& action) const;
  FreshView& view();
  Millis time_allowed(const ActionRecord& record) const;

  void follow_all();
  std::optional<Report> follow(std::size_t index);
  void press(std::size_t index, Millis late_by);
  std::optional<Report> lose_contact(std::size_t index, const RemoteError& error);
  bool may_start();
  bool is_held_back(Millis estimate_ms);
  void start(std::size_t index);
  void warn(const std::string& text);

  Cluster cluster_;
  RunJournal& journal_;
  ApplySettings settings_;
  RunRecord record_;
  RunOptions options_;
  ActionDriver driver_;
  LoadCheck load_;
  Executor executor_;
  IdVector<HostId, std::string> host_names_;
  IdVector<VmId, std::string> vm_names_;
  std::map<std::size_t, Watch> watches_;
  std::optional<FreshView> view_;  // Taken at most once in each half of a round.
  std::vector<Report> reports_;
  std::optional<Halt> halt_;
  std::string last_warning_;
  std::set<std::string> snapshot_warnings_;
  int failures_ = 0;
  int failed_looks_ = 0;
  bool aborting_ = false;
};

}  // namespace berth
