#include "control/executor.h"

#include <algorithm>

#include "base/error.h"
#include "check/action_check.h"

namespace berth {
namespace {

bool is_move(const Action& action) { return action.type == ActionType::kMigrate; }

// An action that may be running holds its slot, since freeing it would be a guess.
bool under_way(ActionState state) { return state == ActionState::kRunning || state == ActionState::kUnknown; }

}  // namespace

Executor::Executor(Fleet& fleet, Journal& journal, const ExecutorSettings& settings)
    : fleet_(fleet), journal_(journal), settings_(settings), moves_on_host_(fleet.host_count()) {}

void Executor::submit(const Plan& plan, Millis now) {
  const std::size_t first = submitted_;
  for (const Action& action : plan.actions) {
    const ActionId id(submitted_++);
    Task task{.action = action};
    for (const std::size_t earlier : action.after) {
      ensure(first + earlier < id.index(), "an action depends only on earlier ones");
      task.after.emplace_back(first + earlier);
    }
    journal_.record(now, id, action, ActionState::kWaiting, {});
    // New VMs must not take the room while the move waits its turn.
    if (task.after.empty() && !action_fault(fleet_, action)) reserve(action, now);
    if (is_move(action)) ++moves_committed_;
    tasks_.emplace(id, std::move(task));
  }
}

Step Executor::step(Millis now, std::span<const Report> reports) {
  for (const Report& report : reports) absorb(report, now);

  Step step;
  for (auto next = tasks_.begin(); next != tasks_.end();) {
    auto& [id, task] = *next++;
    if (task.state == ActionState::kWaiting) {
      try_start(id, task, now, step);
    } else if (task.inspect_at <= now) {
      set_state(id, task, ActionState::kUnknown, now, "no word from the platform");
      task.inspect_at = now + settings_.patience_ms;
      step.commands.push_back({PlatformCommand::Type::kInspect, id, task.action});
    }
  }
  for (const auto& [id, task] : tasks_) step.wake_at = std::min(step.wake_at, task.inspect_at);
  return step;
}

void Executor::absorb(const Report& report, Millis now) {
  const auto found = tasks_.find(report.id);
  if (found == tasks_.end() || !under_way(found->second.state)) return;
  Task& task = found->second;
  switch (report.finding) {
    case Report::Finding::kSucceeded:
      finish(report.id, ActionState::kSucceeded, now);
      break;
    case Report::Finding::kFailed:
      finish(report.id, ActionState::kFailed, now);
      break;
    case Report::Finding::kStillRunning:
      set_state(report.id, task, ActionState::kRunning, now);
      break;
    case Report::Finding::kLostTrack:
      if (task.state == ActionState::kRunning) task.inspect_at = now;
      break;
    case Report::Finding::kNeverStarted:
      if (task.attempts >= settings_.max_attempts) {
        finish(report.id, ActionState::kFailed, now, "the platform never started it");
      } else {
        set_state(report.id, task, ActionState::kWaiting, now, "the platform never started it");
        task.inspect_at = kNever;
      }
      break;
  }
}

void Executor::try_start(ActionId id, Task& task, Millis now, Step& step) {
  if (task.doomed) {
    finish(id, ActionState::kSkipped, now, "an action that it needs did not succeed");
    return;
  }
  if (!task.after.empty() || !has_slot(task.action)) return;
  if (const auto fault = action_fault(fleet_, task.action)) {
    finish(id, ActionState::kSkipped, now, *fault);
    return;
  }
  set_state(id, task, ActionState::kRunning, now);
  reserve(task.action, now);
  ++task.attempts;
  task.inspect_at = now + 3 * task.action.estimate_ms + settings_.patience_ms;
  step.commands.push_back({PlatformCommand::Type::kStart, id, task.action});
}

void Executor::reserve(const Action& action, Millis now) {
  if (is_move(action) && !fleet_.target_of(action.vm))
    fleet_.apply({now, EventType::kReserve, action.vm, action.host});
}

bool Executor::has_slot(const Action& action) const {
  return !is_move(action) ||
         (moves_under_way_ < settings_.moves_per_cluster &&
          std::max(moves_on_host_[action.from], moves_on_host_[action.host]) < settings_.moves_per_host);
}

void Executor::set_state(ActionId id, Task& task, ActionState state, Millis now, std::string_view detail) {
  if (state == task.state) return;
  journal_.record(now, id, task.action, state, detail);
  if (is_move(task.action) && under_way(state) != under_way(task.state)) {
    for (std::size_t* count :
         {&moves_under_way_, &moves_on_host_[task.action.from], &moves_on_host_[task.action.host]}) {
      *count = under_way(state) ? *count + 1 : *count - 1;
    }
  }
  task.state = state;
}

void Executor::finish(ActionId id, ActionState state, Millis now, std::string_view detail) {
  Task& task = tasks_.at(id);
  set_state(id, task, state, now, detail);
  if (const Action& action = task.action; is_move(action)) {
    if (state == ActionState::kSkipped) --moves_committed_;
    if (fleet_.target_of(action.vm) == action.host && !fleet_.migrating(action.vm)) {
      fleet_.apply({now, EventType::kRelease, action.vm, action.host});
    }
  }
  for (auto later = tasks_.erase(tasks_.find(id)); later != tasks_.end(); ++later) {
    if (std::erase(later->second.after, id) > 0 && state != ActionState::kSucceeded)
      later->second.doomed = true;
  }
}

}  // namespace berth
