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

void Executor::submit(Plan plan, Millis now) {
  const std::size_t first = submitted_;
  for (Action& action : plan.actions) {
    const ActionId id(submitted_++);
    bool awaits_boots_alone = true;
    for (const std::size_t earlier : action.after) {
      ensure(first + earlier < id.index(), "an action depends only on earlier ones");
      Task& needed = tasks_.at(ActionId(first + earlier));
      needed.dependents.push_back(id);
      awaits_boots_alone = awaits_boots_alone && needed.action.type == ActionType::kPowerOn;
    }
    journal_.record(now, id, action, ActionState::kWaiting, {});
    // New VMs and later plans must not take the room while the move waits its turn.
    if (action.after.empty() ? !action_fault(fleet_, action) : awaits_boots_alone) reserve(action, now);
    if (is_move(action)) ++moves_committed_;
    const std::size_t awaited = action.after.size();
    const Task& task = tasks_.emplace_hint(tasks_.end(), id, Task{std::move(action), awaited})->second;
    if (awaited == 0) make_ready(id, task);
  }
}

Step Executor::step(Millis now, std::span<const Report> reports) {
  for (const Report& report : reports) absorb(report, now);
  Step step;
  inspect_overdue(now, step);
  start_ready(now, step);
  if (!inspections_.empty()) step.wake_at = inspections_.begin()->first;
  return step;
}

void Executor::make_ready(ActionId id, const Task& task) {
  const bool needs_slot = is_move(task.action) && !task.doomed;
  ready_.insert(std::ranges::upper_bound(ready_, id, {}, &Ready::id),
                {id, needs_slot ? task.action.from : HostId(), task.action.host});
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
      if (task.state == ActionState::kRunning) set_inspection(report.id, task, now);
      break;
    case Report::Finding::kNeverStarted:
      if (task.attempts >= settings_.max_attempts) {
        finish(report.id, ActionState::kFailed, now, "the platform never started it");
      } else {
        set_state(report.id, task, ActionState::kWaiting, now, "the platform never started it");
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
  if (const auto fault = action_fault(fleet_, task.action)) {
    finish(id, ActionState::kSkipped, now, *fault);
    return;
  }
  set_state(id, task, ActionState::kRunning, now);
  reserve(task.action, now);
  ++task.attempts;
  set_inspection(id, task, now + 3 * task.action.estimate_ms + settings_.patience_ms);
  step.commands.push_back({PlatformCommand::Type::kStart, id, task.action});
}

void Executor::reserve(const Action& action, Millis now) {
  if (is_move(action) && fleet_.host_of(action.vm) == action.from && !fleet_.target_of(action.vm))
    fleet_.apply({now, EventType::kReserve, action.vm, action.host});
}

bool Executor::has_slot(const Ready& ready) const {
  return !ready.from ||
         (moves_under_way_ < settings_.moves_per_cluster &&
          std::max(moves_on_host_[ready.from], moves_on_host_[ready.to]) < settings_.moves_per_host);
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
  for (const ActionId later : task.dependents) {
    Task& dependent = tasks_.at(later);
    dependent.doomed = dependent.doomed || state != ActionState::kSucceeded;
    if (--dependent.awaited == 0) make_ready(later, dependent);
  }
  set_inspection(id, task, kNever);
  tasks_.erase(id);
}

}  // namespace berth
