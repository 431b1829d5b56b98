// Carries out plans without ever blocking: each step takes the time and the platform's reports,
// and returns commands and when to step again. Not thread-safe.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "control/journal.h"
#include "fleet/fleet.h"

namespace berth {

struct ExecutorSettings {
  std::size_t moves_per_host = 1;
  std::size_t moves_per_cluster = 64;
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
};

struct Step {
  std::vector<PlatformCommand> commands;
  Millis wake_at = kNever;
};

class Executor {
 public:
  // It changes the fleet only to reserve and release room for its migrations.
  Executor(Fleet& fleet, Journal& journal, const ExecutorSettings& settings);

  void submit(Plan plan, Millis now);
  Step step(Millis now, std::span<const Report> reports);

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
  };

  void make_ready(ActionId id, const Task& task);
  void start_ready(Millis now, Step& step);
  void inspect_overdue(Millis now, Step& step);
  void set_inspection(ActionId id, Task& task, Millis time);
  void absorb(const Report& report, Millis now);
  void try_start(ActionId id, Task& task, Millis now, Step& step);
  void reserve(const Action& action, Millis now);
  bool has_slot(const Ready& ready) const;
  void set_state(ActionId id, Task& task, ActionState state, Millis now, std::string_view detail = {});
  void finish(ActionId id, ActionState state, Millis now, std::string_view detail = {});

  Fleet& fleet_;
  Journal& journal_;
  ExecutorSettings settings_;
  std::map<ActionId, Task> tasks_;  // The unfinished ones, in order of submission.
  std::vector<Ready> ready_;        // In the same order.
  std::set<std::pair<Millis, ActionId>> inspections_;
  std::size_t submitted_ = 0;
  std::size_t moves_committed_ = 0;
  std::size_t moves_under_way_ = 0;
  IdVector<HostId, std::size_t> moves_on_host_;
};

}  // namespace berth
