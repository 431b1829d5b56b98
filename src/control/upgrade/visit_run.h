// Takes one visit through its stages. It may be new, or left by a process that died.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "control/upgrade/move_queue.h"
#include "control/upgrade/parts.h"

namespace berth {

struct RolloutParts {
  Cluster cluster;
  CampaignJournal& journal;
  HostCommands& hosts;
  std::vector<std::shared_ptr<Gate>> gates;
  AgendaSource& agenda;
};

struct RolloutOptions {
  RunOptions moves;  // Its clock and its warnings serve the whole rollout.
  ApplySettings apply;
  std::string host_to_clear;  // If one is given, all that is done is to take it out of repair.
  Millis since = 0;           // A host whose visit was cancelled after this is given a rest.
  std::string run_by;
  std::function<void(const VisitRecord&, const std::string&)> on_news;
};

// A failure to see the cluster, for which no host is to blame.
class PlatformError : public RemoteError {
 public:
  explicit PlatformError(const RemoteError& error) : RemoteError(error) {}
};

// What the visits of one process share.
class Worksite {
 public:
  Worksite(RolloutParts given_parts, RolloutSettings given_settings, RolloutOptions given_options,
           CampaignRecord given_record);

  Millis now() const { return options.moves.clock(); }
  void warn(const std::string& text) const;
  // Why no visit and no command may begin. Empty if they may.
  const std::string& stopping() const {
    return record.state.halted.empty() ? stop_reason : record.state.halted;
  }
  void stop(const std::string& why, bool remote);
  // The blackout that covers either end of the time to come, in words.
  std::optional<std::string> blackout(Millis length) const;

  // The same snapshot until `look_again`. Throws a PlatformError.
  const Snapshot& view();
  void look_again() { view_.reset(); }
  // Those that have failed or are in repair, and those whose visit has reached `from`.
  std::set<std::string> hosts_down(const Snapshot& snapshot, VisitRecord::Stage from) const;

  RolloutParts parts;
  RolloutSettings settings;
  RolloutOptions options;
  CampaignRecord record;
  MoveQueue moves;
  bool moves_stuck = false;
  std::string stop_reason;
  bool stopped_by_remote = false;

 private:
  std::optional<Snapshot> view_;
};

class VisitRun {
 public:
  // The reason for a cancellation that says nothing against the host.
  static constexpr const char* kRunsBerth = "Berth itself runs on it";

  // The visit must be in the site's record. One that is resumed has no drain, and plans its own.
  VisitRun(Worksite& site, NextVisit next);

  // Goes as far as it can without waiting.
  void step();
  void extend_window(Millis end);
  // Throws Blocked while a command still runs on the host, or the host is down.
  void clear_repair();

  const VisitRecord& record() const { return visit_; }
  // This process can take it no further.
  bool is_stuck() const { return stuck_; }
  // It is about to need room that no snapshot shows to be taken, or something is in doubt.
  bool holds_others_back() const;
  // Nothing is left to follow, not even a command that overran.
  bool is_over() const;

 private:
  using Stage = VisitRecord::Stage;

  void advance();
  void bear(const RemoteError& error, bool platform);

  void wake();
  void admit();
  void drain();
  void hold();
  void stop_vms();
  void upgrade();
  void reboot();
  void await_boot();
  void check();
  void restore();
  void soak();
  void sleep();
  void follow_overrun();

  std::optional<std::string> objection_to_drain();
  void skip_present_versions();
  void begin(StepRecord& step);
  std::optional<std::string> follow(StepRecord& step);
  void fail_if_overrun(const StepRecord& step);
  void cancel_waiting(const std::string& why);
  bool gates_pass(Gate::Moment moment);
  bool confirm_empty();
  std::optional<std::string> crowding();
  std::optional<std::string> held_back() const;

  void take_down(OutageRecord& outage);
  std::optional<std::string> objection_to_stopping(const OutageRecord& outage, const SnapshotVm& vm);
  void ask_to_stop(OutageRecord& outage);
  bool settle_shutdown(OutageRecord& outage);
  void move_cold(OutageRecord& outage);
  void bring_up(OutageRecord& outage);
  bool restart_vms();
  void reopen();

  HostState host_state();
  std::vector<const SnapshotVm*> running_vms();
  const SnapshotVm* find_vm(const std::string& id);
  bool is_time_to_ask(const std::string& request);
  bool waits_for_moves();
  bool has_begun() const;
  bool reboots() const;
  bool shares_host() const;
  Millis waited() const { return site_.now() - since_; }
  HostJob job_of(const StepRecord& step) const { return {visit_.host, step.marker, step.type, step.version}; }
  std::string new_marker() const;
  std::string with_trouble(const std::string& text) const;

  void enter(Stage stage);
  void cancel(const std::string& why);
  void fail(const std::string& why);
  void halt(const std::string& why);
  void save();
  void tell(const std::string& text);

  Worksite& site_;
  VisitRecord visit_;
  std::vector<NamedAction> drain_;
  std::set<std::string> awaited_;

  Millis since_;  // When this process began to wait in the present stage.
  Millis next_look_ = 0;
  std::optional<Millis> silent_since_;
  std::string gate_asked_;               // While one is being asked.
  std::map<std::string, Millis> asked_;  // When each request to a guest was last made.
  std::set<std::string> told_;
  int switchings_ = 0;
  int closings_ = 0;
  int evacuations_ = 0;
  int false_starts_ = 0;
  bool versions_read_ = false;
  bool stuck_ = false;
};

}  // namespace berth
