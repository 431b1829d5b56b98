// For an HA guest, each request only files a wish, which the HA manager carries out in a later round.
#include <fmt/core.h>

#include <algorithm>

#include "io/clock.h"
#include "platforms/proxmox/fields.h"
#include "platforms/proxmox/migrations.h"
#include "platforms/proxmox/move_start.h"
#include "platforms/proxmox/tasks.h"

namespace berth::proxmox {
namespace {

using Kind = RemoteError::Kind;
using Stage = MoveStatus::Stage;

// After this the task fails, and the guest runs on.
constexpr Millis kShutdownWait = 10 * kMinute;
// HA always kills a guest that outlasts the wait, and only its length is Berth's to choose.
constexpr Millis kHaShutdownWait = 365 * kDay;

[[noreturn]] void fail(Kind kind, const std::string& guest, const std::string& cause) {
  throw RemoteError(kind, kPlatform, fmt::format("{} {}", guest, cause));
}

struct Sighting {
  HaStatus ha;
  Guest guest;                 // As its node sees it.
  bool listed_active = false;  // In the index, which is some seconds behind.

  const HaService* service() const { return ha.service(guest.id); }
};

void check_in_hand(const Sighting& seen) {
  const Guest& guest = seen.guest;
  if (!guest.lock.empty()) fail(Kind::kRefused, guest.id, fmt::format("is locked ({})", guest.lock));
  const HaService* service = seen.service();
  if (service == nullptr) return;
  if (seen.ha.disarmed) fail(Kind::kRefused, guest.id, "is an HA guest, and HA is disarmed");
  // HA passes through request_stop after it has moved a stopped guest.
  if (!service->at_rest() && service->state != "request_stop")
    fail(Kind::kRefused, guest.id, service->state_text());
}

void check_may_stop(const Sighting& seen) {
  check_in_hand(seen);
  if (seen.guest.state == VmState::kPaused)
    fail(Kind::kRefused, seen.guest.id, "is paused, so it cannot shut down");
}

// Whether a migration is running, or HA has yet to take up a request for one.
bool is_pending(const std::vector<Task>& tasks, const Sighting& seen, const std::string& from) {
  if (std::ranges::any_of(tasks, &Task::running)) return true;
  const HaService* service = seen.service();
  if (service == nullptr) return false;
  if (service->moving() || (service->at_rest() && service->node != seen.guest.node)) return true;
  return seen.guest.node == from && !tasks.empty() && tasks.front().is_ha_request() &&
         tasks.front().succeeded() && seen.ha.last_round <= tasks.front().started + kLongestHaDelay;
}

class TaskGuests final : public Guests {
 public:
  explicit TaskGuests(const Settings& settings)
      : api_(std::make_shared<Api>(settings)),
        survey_(std::make_shared<Survey>(api_)),
        migrations_(make_migrations(api_, survey_)) {}

  void check(const std::string& vm, const std::string& from, const std::string& to) override {
    const Rights rights(*api_);
    rights.require(kPowerManagement, {vm});
    const Sighting seen = look_on(vm, from);
    check_may_stop(seen);
    if (to.empty()) return;
    rights.require(kMigrate, {vm});
    check_goes_alone(seen, to);
    check_move(*api_, *survey_, {.vm = vm, .from = from, .to = to});
  }

  void stop(const std::string& vm, const std::string& host) override {
    const Sighting seen = look_on(vm, host);
    const HaService* service = seen.service();
    if (service != nullptr ? !service->should_run : !seen.guest.active()) return;
    if (is_busy_with(seen.guest, "shutdown")) return;
    check_may_stop(seen);
    if (!seen.guest.active()) fail(Kind::kRefused, vm, "is about to be started by HA");
    const Millis wait = service != nullptr ? kHaShutdownWait : kShutdownWait;
    api_->post(seen.guest.path() + "/status/shutdown",
               {{"forceStop", "0"}, {"timeout", std::to_string(wait / kSecond)}});
  }

  void start(const std::string& vm, const std::string& host) override {
    const Sighting seen = look_on(vm, host);
    const HaService* service = seen.service();
    if (seen.guest.active()) {
      if ((service != nullptr && !service->should_run) || is_busy_with(seen.guest, "shutdown"))
        fail(Kind::kRefused, vm, "is still shutting down");
      return;
    }
    if (is_busy_with(seen.guest, "start")) return;
    if (service != nullptr && service->should_run && service->state != "error") return;
    check_in_hand(seen);
    api_->post(seen.guest.path() + "/status/start", {});
  }

  bool move_stopped(const std::string& vm, const std::string& from, const std::string& to) override {
    if (from == to) fail(Kind::kRefused, vm, "cannot move to its own node");
    // Read before the guest's place, so that a move which ends in between is never taken for a failure.
    const std::vector<Task> tasks = read_migration_tasks(*api_, from, vm);
    const std::optional<Sighting> seen = look(vm);
    if (!seen) return false;
    const Guest& guest = seen->guest;
    // A refusal would say that it is still on its source.
    const Kind kind = guest.node == from ? Kind::kRefused : Kind::kBroken;
    if (guest.active()) fail(kind, vm, "is not stopped");
    if (is_pending(tasks, *seen, from)) return false;
    if (guest.node == from) {
      if (!throw_if_given_up(vm, to)) begin(*seen, to);
      return false;
    }
    asked_.erase(vm);
    if (guest.node != to) fail(kind, vm, fmt::format("is on {}, not {}", guest.node, to));
    if (!guest.lock.empty()) fail(kind, vm, fmt::format("is on {}, but still locked ({})", to, guest.lock));
    return seen->service() == nullptr || seen->service()->state != "request_stop";
  }

 private:
  // Absent if it left its node while it was read.
  std::optional<Sighting> look(const std::string& vm) {
    Sighting seen{.ha = read_ha_status(*api_)};
    const Index index = read_index(*api_);
    if (!index.guests.contains(vm)) fail(Kind::kRefused, vm, "is no guest that the token can see");
    seen.guest = index.guests.at(vm);
    seen.listed_active = seen.guest.active();
    try {
      refresh(*api_, seen.guest);
    } catch (const Rejection& rejection) {
      if (rejection.says("does not exist")) return std::nullopt;
      throw;
    }
    return seen;
  }

  Sighting look_on(const std::string& vm, const std::string& host) {
    std::optional<Sighting> seen = look(vm);
    if (!seen || seen->guest.node != host) fail(Kind::kRefused, vm, "is not on " + host);
    return *std::move(seen);
  }

  // A second such task would only wait for the first one's lock, and fail.
  bool is_busy_with(const Guest& guest, const std::string& verb) {
    const std::string type = (guest.is_container ? "vz" : "qm") + verb;
    return api_->get(node_path(guest.node) + "/tasks", {{"source", "all"}, {"vmid", guest.id}},
                     [&](const JsonValue& entries) {
                       return std::ranges::any_of(entries.items(), [&](const JsonValue& entry) {
                         return text_at(entry, "type") == type && !entry.find("endtime");
                       });
                     });
  }

  // For a guest that is idle on its source. False if this process has not asked for the move.
  bool throw_if_given_up(const std::string& vm, const std::string& to) {
    const auto asked = asked_.find(vm);
    if (asked == asked_.end() || asked->second.to != to) return false;
    const MoveStatus status = migrations_->poll(asked->second);
    if (status.stage == Stage::kUnderWay || status.stage == Stage::kArrived) return true;
    const std::string from = asked->second.from;
    asked_.erase(asked);
    fail(read_index(*api_).guests[vm].node == from ? Kind::kRefused : Kind::kBroken, vm,
         fmt::format("did not move to {}: {}", to, status.detail));
  }

  void check_goes_alone(const Sighting& seen, const std::string& to) {
    if (seen.service() == nullptr) return;
    std::vector<std::string> warnings;
    for (const std::string& other : companions(read_ha_rules(*api_, seen.ha, warnings), seen.guest.id)) {
      if (seen.ha.services.at(other).node != to)
        fail(Kind::kRefused, seen.guest.id, fmt::format("would take {} along by an HA rule", other));
    }
  }

  void begin(const Sighting& seen, const std::string& to) {
    const Guest& guest = seen.guest;
    check_in_hand(seen);
    if (const HaService* service = seen.service()) {
      if (service->should_run) fail(Kind::kRefused, guest.id, "is about to be started by HA");
      if (service->state != "stopped") return;
    }
    check_goes_alone(seen, to);
    // The checks before a migration go by the index, and are stricter for a guest that runs.
    if (seen.listed_active) return;
    Move move{.vm = guest.id, .from = guest.node, .to = to, .asked_at = wall_clock()};
    move.handle = migrations_->start(move);
    asked_[guest.id] = move;
  }

  std::shared_ptr<Api> api_;
  std::shared_ptr<Survey> survey_;
  std::shared_ptr<Migrations> migrations_;
  // By guest. A later process asks again, which is safe for an idle guest, and gets its own answer.
  std::map<std::string, Move> asked_;
};

}  // namespace

std::shared_ptr<Guests> make_guests(Settings settings) {
  settings.consent.restart_containers = false;
  settings.consent.stop_first = true;
  return std::make_shared<TaskGuests>(settings);
}

}  // namespace berth::proxmox
