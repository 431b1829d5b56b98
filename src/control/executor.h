// Carries out plans without ever blocking: each step takes the time and the platform's reports,
// and returns commands and when to step again. Not thread-safe.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "control/journal.h"

namespace berth {

struct ExecutorSettings {
  std::size_t moves_per_host = 1;
  std::size_t moves_per_cluster = 64;
  std::size_t shutdowns_at_once = std::numeric_limits<std::size_t>::max();
  int max_attempts = 3;
  // An action is overdue after three times its estimate plus this, and is asked about this often.
  Millis patience_ms = 5 * kMinute;
};

struct PlatformCommand {
  enum class Type : std::uint8_t { kStart, kInspect };

  Type type = Type::kStart;
  ActionId id;
  Action action;
};

// What a platform has learned of an action, unasked or in answer to an inspection.
struct Report {
  enum class Finding : std::uint8_t { kSucceeded, kFailed, kStillRunning, kNeverStarted, kLostTrack };

  ActionId id;
  Finding finding = Finding::kSucceeded;
  std::string detail;
};

struct Step {
  std::vector<PlatformCommand> commands;
  Millis wake_at = kNever;
};

// The cluster as it is now, against which each action is checked just before it starts.
class Ground {
 public:
  virtual ~Ground() = default;

  // Whether what the action is for has come about without it.
  virtual bool is_done(const Action& /*action*/) { return false; }
  virtual std::optional<std::string> fault(const Action& action) = 0;
  // The action is about to start, or waits for nothing but its turn or a boot. It may be told twice.
  virtual void expect(const Action& action, Millis now) = 0;
  virtual void forget(const Action& /*action*/, Millis /*now*/) {}
};

// How far an earlier process got with an action.
struct Progress {
  ActionState state = ActionState::kWaiting;
  int attempts = 0;
};

class Executor {
 public:
  Executor(Ground& ground, Journal& journal, const ExecutorSettings& settings);

  void submit(Plan plan, Millis now);
  // Takes over a plan that is already in the journal. What was under way is asked about first.
  void resume(Plan plan, std::span<const Progress> progress, Millis now);

  Step step(Millis now, std::span<const Report> reports);
  // The two halves of a step, for a driver that has to look at the cluster between them, or hold back.
  void absorb(std::span<const Report> reports, Millis now, Step& step);
  void start_ready(Millis now, Step& step);

  // The longest estimate among the actions that `start_ready` would try. Absent if there are none.
  std::optional<Millis> startable() const;
  // Gives up every action that has not started.
  void skip_waiting(Millis now, std::string_view why);

  bool idle() const { return tasks_.empty(); }
  // Migrations that are waiting to start, and those that were ever started.
  std::size_t moves_committed() const { return moves_committed_; }

 private:
  struct Task {
    Action action;
    std::size_t awaited = 0;  // How many of the actions that it needs have yet to finish.
    std::vector<ActionId> dependents;
    ActionState state = ActionState::kWaiting;
    int attempts = 0;
    Millis inspect_at = kNever;
    bool doomed = false;  // Something that it depends on did not succeed.
  };

  // A waiting task that awaits nothing but, for a move, a slot on its hosts.
  struct Ready {
    ActionId id;
    HostId from;
    HostId to;
    bool shutdown = false;
  };

  void make_ready(ActionId id, const Task& task);
  void add(Action action, Progress progress, std::size_t first, std::span<const Progress> earlier);
  void inspect_overdue(Millis now, Step& step);
  void set_inspection(ActionId id, Task& task, Millis time);
  void absorb(const Report& report, Millis now);
  void try_start(ActionId id, Task& task, Millis now, Step& step);

  bool has_slot(const Ready& ready) const;
  void count_slots(const Action& action, bool taken);
  void set_state(ActionId id, Task& task, ActionState state, Millis now, std::string_view detail = {});
  void finish(ActionId id, ActionState state, Millis now, std::string_view detail = {});

  Ground& ground_;
  Journal& journal_;
  ExecutorSettings settings_;
  std::map<ActionId, Task> tasks_;  // The unfinished ones, in order of submission.
  std::vector<Ready> ready_;        // In the same order.
  std::set<std::pair<Millis, ActionId>> inspections_;
  std::size_t submitted_ = 0;
  std::size_t moves_committed_ = 0;
  std::size_t moves_under_way_ = 0;
  std::size_t shutdowns_under_way_ = 0;
  IdVector<HostId, std::size_t> moves_on_host_;
};

}  // namespace berth
