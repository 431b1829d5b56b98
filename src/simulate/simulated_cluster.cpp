#include "simulate/simulated_cluster.h"

#include <algorithm>
#include <utility>

#include "check/action_check.h"

namespace berth {
namespace {

[[noreturn]] void refuse(const std::string& cause) {
  throw RemoteError(RemoteError::Kind::kRefused, "the simulated cluster", cause);
}

template <typename IdType>
IdType find(const std::map<std::string, IdType>& ids, const std::string& name) {
  const auto found = ids.find(name);
  if (found == ids.end()) refuse("has no " + name);
  return found->second;
}

}  // namespace

SimulatedCluster::SimulatedCluster(Snapshot start)
    : known_(std::move(start)),
      fleet_(known_),
      platform_(fleet_, {}, [this](const Event& event) { observe(event); }),
      now_(known_.created.value_or(0)) {
  for (const HostId host : fleet_.hosts()) hosts_.emplace(fleet_.spec(host).name, host);
  for (const VmId vm : fleet_.vms()) vms_.emplace(fleet_.spec(vm).name, vm);
}

Cluster SimulatedCluster::parts() {
  const std::shared_ptr<SimulatedCluster> self = shared_from_this();
  return {.inventory = self, .migrations = self, .maintenance = self, .power = self};
}

void SimulatedCluster::observe(const Event& event) {
  fleet_.apply(event);
  if (event.type == EventType::kMigrateEnd) known_.vms[event.vm].host = event.host;
}

void SimulatedCluster::advance(Millis duration) {
  const Millis end = now_ + duration;
  while (platform_.next_completion() <= end) {
    now_ = platform_.next_completion();
    platform_.complete_due(now_);
  }
  now_ = end;
  platform_.take_reports();
}

// As on a real platform, a host that is between states just does not answer.
Snapshot SimulatedCluster::snapshot(Look /*look*/, std::vector<std::string>& /*warnings*/) {
  Snapshot snapshot = known_;
  snapshot.created = now_;
  for (const HostId host : fleet_.hosts()) {
    const HostState state = fleet_.state(host);
    snapshot.hosts[host].state = is_up(state) || state == HostState::kOff ? state : HostState::kFailed;
  }
  for (const VmId vm : fleet_.vms()) snapshot.vms[vm].moving = fleet_.migrating(vm);
  return snapshot;
}

void SimulatedCluster::command(const Action& action) {
  if (const auto fault = action_fault(fleet_, action)) refuse(*fault);
  platform_.carry_out({PlatformCommand::Type::kStart, ActionId(commands_++), action}, now_);
}

std::string SimulatedCluster::start(const Move& move) {
  const VmId vm = find(vms_, move.vm);
  command({.vm = vm,
           .from = find(hosts_, move.from),
           .host = find(hosts_, move.to),
           .platform_chooses = move.platform_chooses});
  last_started_[vm] = now_;
  return std::to_string(commands_);
}

MoveStatus SimulatedCluster::poll(const Move& move) {
  const VmId vm = find(vms_, move.vm);
  const auto started = last_started_.find(vm);
  if (started == last_started_.end() || started->second < move.asked_at)
    return {.stage = MoveStatus::Stage::kNeverStarted};
  if (fleet_.migrating(vm)) return {};
  if (known_.vms[vm].host == find(hosts_, move.to))
    return {.stage = MoveStatus::Stage::kArrived, .host = move.to};
  return {.stage = MoveStatus::Stage::kFailed, .detail = "the migration broke off"};
}

bool SimulatedCluster::abort(const Move& move) {
  const VmId vm = find(vms_, move.vm);
  return !fleet_.migrating(vm) || platform_.abort_move(vm, now_);
}

void SimulatedCluster::close(const std::string& host) {
  const HostId id = find(hosts_, host);
  if (closed_.contains(id)) return;
  command({.type = ActionType::kClose, .host = id});
  closed_.insert(id);
}

void SimulatedCluster::open(const std::string& host) {
  const HostId id = find(hosts_, host);
  if (fleet_.state(id) != HostState::kMaintenance) return;
  if (closed_.erase(id) == 0) refuse(host + " was closed by someone else");
  fleet_.apply({now_, EventType::kBooted, {}, id});
}

void SimulatedCluster::switch_on(const std::string& host) {
  command({.type = ActionType::kPowerOn, .host = find(hosts_, host)});
}

void SimulatedCluster::switch_off(const std::string& host) {
  command({.type = ActionType::kPowerOff, .host = find(hosts_, host)});
}

std::optional<bool> SimulatedCluster::is_on(const std::string& host) {
  const HostState state = fleet_.state(find(hosts_, host));
  return state != HostState::kOff && state != HostState::kFailed;
}

Power::Reading SimulatedCluster::read(const std::string& host) {
  const HostId id = find(hosts_, host);
  const HostSpec& spec = fleet_.spec(id);
  if (spec.watts.empty()) return {};
  return {.watts =
              is_on(host) == true ? spec.watts_at(ratio(fleet_.use().least_cpu(id), spec.size.cpus)) : 0};
}

}  // namespace berth
