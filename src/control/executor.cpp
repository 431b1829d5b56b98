#include "control/executor.h"

#include <algorithm>

#include "base/error.h"

namespace berth {
namespace {

bool is_move(const Action& action) { return action.type == ActionType::kMigrate; }

}  // namespace

Executor::Executor(Ground& ground, Journal& journal, const ExecutorSettings& settings)
    : ground_(ground), journal_(journal), settings_(settings) {}

void Executor::submit(Plan plan, Millis now) {
  const std::size_t first = submitted_;
  const auto is_boot = [&](std::size_t earlier) {
    const auto task = tasks_.find(ActionId(first + earlier));
    return task != tasks_.end() && task->second.action.type == ActionType::kPowerOn;
  };
  for (Action& action : plan.actions) {
    journal_.record(now, ActionId(submitted_), action, ActionState::kWaiting, {});
    // New VMs and later plans must not take the room while the move waits its turn.
    if (action.after.empty() ? !ground_.fault(action) : std::ranges::all_of(action.after, is_boot))
      ground_.expect(action, now);
    add(std::move(action), {}, first, {});
  }
}

void Executor::resume(Plan plan, std::span<const Progress> progress, Millis now) {
  ensure(progress.size() == plan.actions.size(), "every action has its progress");
  const std::size_t first = submitted_;
  for (std::size_t index = 0; index < progress.size(); ++index) {
    const ActionId id(submitted_);
    if (is_final(progress[index].state)) {
      ++submitted_;
      continue;
    }
    add(std::move(plan.actions[index]), progress[index], first, progress);
    if (under_way(progress[index].state)) set_inspection(id, tasks_.at(id), now);
  }
}

void Executor::add(Action action, Progress progress, std::size_t first, std::span<const Progress> earlier) {
  const ActionId id(submitted_++);
  Task task{.action = std::move(action), .state = progress.state, .attempts = progress.attempts};
  for (const std::size_t index : task.action.after) {
    ensure(first + index < id.index(), "an action depends only on earlier ones");
    if (const auto needed = tasks_.find(ActionId(first + index)); needed != tasks_.end()) {
      needed->second.dependents.push_back(id);
      ++task.awaited;
    } else if (earlier[index].state != ActionState::kSucceeded) {
      task.doomed = true;
    }
  }
  if (is_move(task.action)) {
    ++moves_committed_;
    moves_on_host_.grow_to(std::max(task.action.from, task.action.host));
  }
  if (under_way(task.state)) count_slots(task.action, true);
  if (task.awaited == 0 && task.state == ActionState::kWaiting) make_ready(id, task);
  tasks_.emplace_hint(tasks_.end(), id, std::move(task));
}

Step Executor::step(Millis now, std::span<const Report> reports) {
  Step step;
  absorb(reports, now, step);
  start_ready(now, step);
  return step;
}

void Executor::absorb(std::span<const Report> reports, Millis now, Step& step) {
  for (const Report& report : reports) absorb(report, now);
  inspect_overdue(now, step);
  step.wake_at = inspections_.empty() ? kNever : inspections_.begin()->first;
}

std::optional<Millis> Executor::startable() const {
  std::optional<Millis> longest;
  for (const Ready& ready : ready_) {
    if (has_slot(ready)) longest = std::max(longest.value_or(0), tasks_.at(ready.id).action.estimate_ms);
  }
  return longest;
}

void Executor::skip_waiting(Millis now, std::string_view why) {
  std::vector<ActionId> waiting;
  for (auto& [id, task] : tasks_) {
    if (task.state == ActionState::kWaiting) waiting.push_back(id);
    task.dependents.clear();
  }
  ready_.clear();
  for (const ActionId id : waiting) finish(id, ActionState::kSkipped, now, why);
}

void Executor::make_ready(ActionId id, const Task& task) {
  const bool needs_slot = is_move(task.action) && !task.doomed;
  ready_.insert(std::ranges::upper_bound(ready_, id, {}, &Ready::id),
                {id, needs_slot ? task.action.from : HostId(), task.action.host,
                 task.action.type == ActionType::kPowerOff && !task.doomed});
}

// Skipping a task readies only later ones, which this pass still reaches.
void Executor::start_ready(Millis now, Step& step) {
  for (std::size_t index = 0; index < ready_.size();) {
    if (!has_slot(ready_[index])) {
      ++index;
      continue;
    }
    try_start(ready_[index].id, tasks_.at(ready_[index].id), now, step);
    ready_.erase(ready_.begin() + static_cast<std::ptrdiff_t>(index));
  }
  step.wake_at = inspections_.empty() ? kNever : inspections_.begin()->first;
}

void Executor::inspect_overdue(Millis now, Step& step) {
  while (!inspections_.empty() && inspections_.begin()->first <= now) {
    const ActionId id = inspections_.begin()->second;
    Task& task = tasks_.at(id);
    set_state(id, task, ActionState::kUnknown, now, "no word from the platform");
    set_inspection(id, task, now + std::max<Millis>(settings_.patience_ms, 1));
    step.commands.push_back({PlatformCommand::Type::kInspect, id, task.action});
  }
}

void Executor::set_inspection(ActionId id, Task& task, Millis time) {
  inspections_.erase({std::exchange(task.inspect_at, time), id});
  if (time != kNever) inspections_.emplace(time, id);
}

void Executor::absorb(const Report& report, Millis now) {
  const auto found = tasks_.find(report.id);
  if (found == tasks_.end() || !under_way(found->second.state)) return;
  Task& task = found->second;
  const std::string_view unstarted =
      report.detail.empty() ? "the platform never started it" : std::string_view(report.detail);
  switch (report.finding) {
    case Report::Finding::kSucceeded:
      finish(report.id, ActionState::kSucceeded, now, report.detail);
      break;
    case Report::Finding::kFailed:
      finish(report.id, ActionState::kFailed, now, report.detail);
      break;
    case Report::Finding::kStillRunning:
      set_state(report.id, task, ActionState::kRunning, now);
      break;
    case Report::Finding::kLostTrack:
      if (task.state == ActionState::kRunning) set_inspection(report.id, task, now);
      break;
    case Report::Finding::kNeverStarted:
      if (task.attempts >= settings_.max_attempts) {
        finish(report.id, ActionState::kFailed, now, unstarted);
      } else {
        set_state(report.id, task, ActionState::kWaiting, now, unstarted);
        set_inspection(report.id, task, kNever);
        make_ready(report.id, task);
      }
      break;
  }
}

void Executor::try_start(ActionId id, Task& task, Millis now, Step& step) {
  if (task.doomed) {
    finish(id, ActionState::kSkipped, now, "an action that it needs did not succeed");
    return;
  }
  if (ground_.is_done(task.action)) {
    finish(id, ActionState::kSucceeded, now, "it was already there");
    return;
  }
  if (const auto fault = ground_.fault(task.action)) {
    finish(id, ActionState::kSkipped, now, *fault);
    return;
  }
  set_state(id, task, ActionState::kRunning, now);
  ground_.expect(task.action, now);
  ++task.attempts;
  set_inspection(id, task, now + 3 * task.action.estimate_ms + settings_.patience_ms);
  step.commands.push_back({PlatformCommand::Type::kStart, id, task.action});
}

bool Executor::has_slot(const Ready& ready) const {
  if (ready.shutdown) return shutdowns_under_way_ < settings_.shutdowns_at_once;
  return !ready.from ||
         (moves_under_way_ < settings_.moves_per_cluster &&
          std::max(moves_on_host_[ready.from], moves_on_host_[ready.to]) < settings_.moves_per_host);
}

// An action that may be running holds its slot, since freeing it would be a guess.
void Executor::count_slots(const Action& action, bool taken) {
  const auto count = [taken](std::size_t& slots) { slots = taken ? slots + 1 : slots - 1; };
  if (action.type == ActionType::kPowerOff) count(shutdowns_under_way_);
  if (!is_move(action)) return;
  count(moves_under_way_);
  count(moves_on_host_[action.from]);
  count(moves_on_host_[action.host]);
}

void Executor::set_state(ActionId id, Task& task, ActionState state, Millis now, std::string_view detail) {
  if (state == task.state) return;
  journal_.record(now, id, task.action, state, detail);
  if (under_way(state) != under_way(task.state)) count_slots(task.action, under_way(state));
  task.state = state;
}

void Executor::finish(ActionId id, ActionState state, Millis now, std::string_view detail) {
  Task& task = tasks_.at(id);
  set_state(id, task, state, now, detail);
  if (is_move(task.action) && state == ActionState::kSkipped) --moves_committed_;
  ground_.forget(task.action, now);
  for (const ActionId later : task.dependents) {
    Task& dependent = tasks_.at(later);
    dependent.doomed = dependent.doomed || state != ActionState::kSucceeded;
    if (--dependent.awaited == 0) make_ready(later, dependent);
  }
  set_inspection(id, task, kNever);
  tasks_.erase(id);
}

}  // namespace berth
