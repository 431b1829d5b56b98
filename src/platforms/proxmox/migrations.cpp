#include "platforms/proxmox/migrations.h"

#include <fmt/core.h>

#include <algorithm>

#include "io/clock.h"
#include "platforms/proxmox/fields.h"
#include "platforms/proxmox/move_start.h"
#include "platforms/proxmox/tasks.h"

namespace berth::proxmox {
namespace {

using Stage = MoveStatus::Stage;

// A move's tasks on its source.
struct Trail {
  std::optional<Task> request;   // The one that Berth began.
  std::optional<Task> transfer;  // The one that moves the guest: the same, unless HA is in charge.

  bool running() const { return (request && request->running) || (transfer && transfer->running); }
};

MoveStatus under_way(std::string detail) { return {.detail = std::move(detail)}; }
MoveStatus failed(std::string detail) { return {.stage = Stage::kFailed, .detail = std::move(detail)}; }

class TaskMigrations : public Migrations {
 public:
  TaskMigrations(std::shared_ptr<Api> api, std::shared_ptr<Survey> survey)
      : api_(std::move(api)), survey_(std::move(survey)) {}

  void require_rights(std::span<const Move> moves) override {
    std::set<std::string> guests;
    for (const Move& move : moves) guests.insert(move.vm);
    Rights(*api_).require(kMigrate, guests);
  }

  std::string start(const Move& move) override { return start_move(*api_, *survey_, move); }

  MoveStatus poll(const Move& move) override {
    MoveStatus status = follow(move);
    if (status.stage != Stage::kUnderWay) logs_.erase(move.vm);
    return status;
  }

  // HA's task is root's. A container may be left stopped, and a VM in mid-handover paused on both nodes.
  bool abort(const Move& move) override {
    const std::optional<Task> task = read_trail(move).request;
    if (!task || !task->running || task->type != "qmigrate") return false;
    const TaskLog& log = log_of(move, *task);
    if (!log.guest_ran || log.copied) return false;
    api_->remove(task->path());
    return true;
  }

 private:
  // The guest's place is read last, so that a move which ends in between is never taken for a failure.
  MoveStatus follow(const Move& move) {
    const HaStatus ha = read_quorate_ha_status();
    Trail trail;
    try {
      trail = read_trail(move);
    } catch (const RemoteError& error) {
      // The source's tasks are lost with it. A guest that has left it can still be judged.
      const Index index = read_index(*api_);
      const auto guest = index.guests.find(move.vm);
      if (error.did_nothing() || guest == index.guests.end() || guest->second.node == move.from ||
          (index.nodes.contains(move.from) && index.nodes.at(move.from).online))
        throw;
    }
    if (trail.transfer && trail.transfer->running) return copying(move, *trail.transfer);
    const HaService* service = ha.service(move.vm);
    if (trail.running() || (service != nullptr && service->moving())) return under_way("waiting for HA");

    Index index = read_index(*api_);
    const auto guest = index.guests.find(move.vm);
    if (guest == index.guests.end()) {
      Rights(*api_).require_audit();
      return failed("the guest no longer exists");
    }
    return guest->second.node == move.from ? stayed(move, guest->second, trail, ha)
                                           : left(move, guest->second, trail, ha, index);
  }

  HaStatus read_quorate_ha_status() {
    try {
      return read_ha_status(*api_);
    } catch (const RemoteError& error) {
      if (error.kind() != RemoteError::Kind::kBroken) throw;
    }
    read_index(*api_);  // This finds a node with quorum, or says that there is none.
    return read_ha_status(*api_);
  }

  Trail read_trail(const Move& move) {
    Trail trail;
    if (!move.handle.empty() && move.handle != kTakenAlong) {
      trail.request = read_task(*api_, move.from, move.handle);
      if (!trail.request->is_ha_request()) return {trail.request, trail.request};
    }
    Millis since = trail.request ? trail.request->started : asked_by_source_clock(move);
    const std::vector<Task> tasks = read_migration_tasks(*api_, move.from, move.vm);
    const auto own = std::ranges::find(tasks, api_->token_id(), &Task::user);
    if (move.handle.empty() && own != tasks.end() && own->started >= since) {
      trail.request = *own;
      since = own->started;
    }
    const auto transfer = std::ranges::find(tasks, false, &Task::is_ha_request);
    if (transfer != tasks.end() && (transfer->running || transfer->started >= since))
      trail.transfer = *transfer;
    return trail;
  }

  // No later than it really was, given that both clocks are read in whole seconds.
  Millis asked_by_source_clock(const Move& move) {
    const Millis there = api_->get(node_path(move.from) + "/time", {},
                                   [](const JsonValue& clock) { return member(clock, "time").time(); });
    return there - (wall_clock() - move.asked_at) - kSecond;
  }

  const TaskLog& log_of(const Move& move, const Task& task) {
    TaskLog& log = logs_[move.vm][task.id];
    log.catch_up(*api_, task);
    return log;
  }

  std::string failure_of(const Move& move, const Task& task) {
    const std::string& cause = log_of(move, task).first_error;
    return cause.empty() || mentions(task.outcome, cause) ? task.outcome : task.outcome + ": " + cause;
  }

  MoveStatus copying(const Move& move, const Task& task) {
    return {.progress = log_of(move, task).progress,
            .detail = move.copying.mode == CopyMode::kPreCopy ? "" : "pre-copy, as Proxmox has no post-copy"};
  }

  MoveStatus stayed(const Move& move, const Guest& guest, const Trail& trail, const HaStatus& ha) {
    if (trail.transfer) {
      if (!trail.transfer->succeeded()) return failed(failure_of(move, *trail.transfer));
      return failed(fmt::format("it moved, but is back on {}, as after HA failback", move.from));
    }
    if (trail.request) return await_ha(move, *trail.request, ha);
    if (guest.lock == "migrate") return under_way("locked for a migration");
    if (move.handle == kTakenAlong) return failed("HA did not take it along");
    return {.stage = Stage::kNeverStarted};
  }

  MoveStatus await_ha(const Move& move, const Task& request, const HaStatus& ha) {
    if (!request.succeeded()) return {.stage = Stage::kRefused, .detail = failure_of(move, request)};
    const HaService* service = ha.service(move.vm);
    if (service == nullptr) return failed("it was taken out of HA before the move began");
    if (service->state == "error") return failed("it is in the HA state error");
    // The request waits for as long as the manager is away, or has the guest frozen.
    if (!ha.disarmed && service->at_rest() && ha.last_round > request.started + kLongestHaDelay)
      return {.stage = Stage::kRefused, .detail = "the HA manager dropped the request; its journal says why"};
    return under_way("waiting for HA");
  }

  MoveStatus left(const Move& move, Guest& guest, const Trail& trail, const HaStatus& ha,
                  const Index& index) {
    refresh(*api_, guest);
    const HaService* service = ha.service(move.vm);
    if (service != nullptr && service->state == "error")
      return failed(fmt::format("it is on {}, in the HA state error", guest.node));
    if (service != nullptr && (service->node != guest.node || (service->should_run && !guest.active())))
      return under_way("waiting for HA to run it on " + guest.node);

    std::string problem;
    if (trail.transfer && !trail.transfer->succeeded()) problem = failure_of(move, *trail.transfer);
    if (guest.lock == "migrate") {
      if (problem.empty()) return under_way("locked for a migration");
      return failed(fmt::format("it is on {}, but still locked: {}", guest.node, problem));
    }
    const bool as_it_was = guest.state == VmState::kRunning || !trail.transfer ||
                           (problem.empty() && guest.active()) || !log_of(move, *trail.transfer).guest_ran;
    if (!as_it_was)
      return failed(fmt::format("it is on {}, but no longer runs{}{}", guest.node,
                                problem.empty() ? "" : ": ", problem));
    return with_companions(guest, problem, ha, index);
  }

  // Until they are there too, the target's room and the link are not free for the next move.
  MoveStatus with_companions(const Guest& guest, std::string detail, const HaStatus& ha, const Index& index) {
    std::vector<std::string> warnings;
    const std::vector<HaRule> rules =
        ha.service(guest.id) != nullptr ? read_ha_rules(*api_, ha, warnings) : std::vector<HaRule>();
    for (const std::string& other : companions(rules, guest.id)) {
      if (ha.services.at(other).moving()) return under_way(fmt::format("HA is moving {} along", other));
      const auto found = index.guests.find(other);
      if (found != index.guests.end() && found->second.node != guest.node)
        detail = fmt::format("HA failed to take {} along", other);
    }
    return {.stage = Stage::kArrived, .host = guest.node, .progress = 1, .detail = std::move(detail)};
  }

  std::shared_ptr<Api> api_;
  std::shared_ptr<Survey> survey_;
  std::map<std::string, std::map<std::string, TaskLog>> logs_;  // By guest and task.
};

}  // namespace

std::shared_ptr<Migrations> make_migrations(std::shared_ptr<Api> api, std::shared_ptr<Survey> survey) {
  return std::make_shared<TaskMigrations>(std::move(api), std::move(survey));
}

}  // namespace berth::proxmox
