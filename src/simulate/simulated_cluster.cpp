#include "simulate/simulated_cluster.h"

#include <algorithm>
#include <utility>

#include "check/action_check.h"
#include "fleet/fit.h"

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
    : known_(std::move(start)), fleet_(known_), now_(known_.created.value_or(0)) {
  for (const HostId host : fleet_.hosts()) hosts_.emplace(fleet_.spec(host).name, host);
  start_afresh();
}

void SimulatedCluster::start_afresh() {
  platform_ = std::make_unique<SimulatedPlatform>(fleet_, MigrationSettings(),
                                                  [this](const Event& event) { observe(event); });
  for (const VmId vm : fleet_.vms()) vms_[fleet_.spec(vm).name] = vm;
  deleted_.clear();
  commands_ = 0;
}

Cluster SimulatedCluster::parts() {
  const std::shared_ptr<SimulatedCluster> self = shared_from_this();
  return {.inventory = self, .migrations = self, .maintenance = self, .power = self, .guests = self};
}

void SimulatedCluster::observe(const Event& event) {
  fleet_.apply(event);
  if (event.type == EventType::kMigrateEnd || event.type == EventType::kPlace)
    known_.vms[event.vm].host = event.host;
  if (event.type == EventType::kBooted && closed_.contains(event.host))
    fleet_.apply({now_, EventType::kClose, {}, event.host});
}

void SimulatedCluster::repair_host(HostId host) {
  platform_->host_is_repaired(host, now_);
  if (fleet_.state(host) == HostState::kOff) platform_->switch_on(host, now_);
}

void SimulatedCluster::move_by_hand(VmId vm, HostId to) {
  observe({now_, EventType::kMigrateStart, vm, to});
  observe({now_, EventType::kMigrateEnd, vm, to});
}

VmId SimulatedCluster::create_vm(SnapshotVm vm) {
  vm.host = HostId(0);  // Every known VM has one.
  vms_[vm.spec.name] = fleet_.add_vm(vm.spec);
  return known_.vms.add(std::move(vm));
}

void SimulatedCluster::place(VmId vm, HostId host) { observe({now_, EventType::kPlace, vm, host}); }

SnapshotVm SimulatedCluster::delete_vm(VmId vm) {
  if (fleet_.host_of(vm) || fleet_.is_waiting(vm)) platform_->vm_stops(vm, EventType::kExit, now_);
  vms_.erase(fleet_.spec(vm).name);
  last_started_.erase(fleet_.spec(vm).name);
  deleted_.insert(vm);
  return known_.vms[vm];
}

VmId SimulatedCluster::vm_named(const std::string& name) const { return find(vms_, name); }

HostId SimulatedCluster::host_named(const std::string& name) const { return find(hosts_, name); }

void SimulatedCluster::tidy() {
  if (deleted_.size() + commands_ < vms_.size()) return;
  if (platform_->next_completion() != kNever || !fleet_.waiting().empty() || !stops_due_.empty() ||
      !cold_moves_.empty() || !deaf_.empty())
    return;
  known_ = present();
  fleet_ = Fleet(known_);
  start_afresh();
}

void SimulatedCluster::advance(Millis duration) {
  const Millis end = now_ + duration;
  while (platform_->next_completion() <= end) {
    now_ = platform_->next_completion();
    platform_->complete_due(now_);
  }
  now_ = end;
  platform_->take_reports();
  finish_guest_work();
}

Snapshot SimulatedCluster::present() const {
  Snapshot snapshot{.cluster = known_.cluster,
                    .created = now_,
                    .memory_margin = known_.memory_margin,
                    .hosts = known_.hosts,
                    .rules = known_.rules};
  for (const HostId host : fleet_.hosts()) snapshot.hosts[host].state = fleet_.state(host);
  IdVector<VmId, VmId> new_ids(fleet_.vm_count());
  snapshot.vms.reserve(vms_.size());
  for (const VmId vm : fleet_.vms()) {
    if (!fleet_.host_of(vm) && deleted_.contains(vm)) continue;
    new_ids[vm] = snapshot.vms.add(known_.vms[vm]);
    snapshot.vms.back().moving = fleet_.migrating(vm) || cold_moves_.contains(vm);
  }
  for (Rule& rule : snapshot.rules) {
    for (VmId& member : rule.vms) member = new_ids[member];
    std::erase(rule.vms, VmId());
  }
  return snapshot;
}

// As on a real platform, a host that is between states just does not answer.
Snapshot SimulatedCluster::snapshot(Look /*look*/, std::vector<std::string>& /*warnings*/) {
  Snapshot snapshot = present();
  for (SnapshotHost& host : snapshot.hosts) {
    if (!is_up(host.state) && host.state != HostState::kOff) host.state = HostState::kFailed;
  }
  return snapshot;
}

void SimulatedCluster::command(const Action& action) {
  if (const auto fault = action_fault(fleet_, action)) refuse(*fault);
  platform_->carry_out({PlatformCommand::Type::kStart, ActionId(commands_++), action}, now_);
}

std::string SimulatedCluster::start(const Move& move) {
  const VmId vm = find(vms_, move.vm);
  command({.vm = vm,
           .from = find(hosts_, move.from),
           .host = find(hosts_, move.to),
           .platform_chooses = move.platform_chooses});
  last_started_[move.vm] = now_;
  return std::to_string(commands_);
}

MoveStatus SimulatedCluster::poll(const Move& move) {
  if (!vms_.contains(move.vm)) return {.stage = MoveStatus::Stage::kFailed, .detail = "the VM was deleted"};
  const VmId vm = find(vms_, move.vm);
  const auto started = last_started_.find(move.vm);
  if (started == last_started_.end() || started->second < move.asked_at)
    return {.stage = MoveStatus::Stage::kNeverStarted};
  if (fleet_.migrating(vm)) return {};
  if (known_.vms[vm].host == find(hosts_, move.to))
    return {.stage = MoveStatus::Stage::kArrived, .host = move.to};
  return {.stage = MoveStatus::Stage::kFailed, .detail = "the migration broke off"};
}

bool SimulatedCluster::abort(const Move& move) {
  const VmId vm = find(vms_, move.vm);
  return !fleet_.migrating(vm) || platform_->abort_move(vm, now_);
}

void SimulatedCluster::close(const std::string& host) {
  const HostId id = find(hosts_, host);
  if (closed_.contains(id)) return;
  command({.type = ActionType::kClose, .host = id});
  closed_.insert(id);
}

void SimulatedCluster::open(const std::string& host) {
  const HostId id = find(hosts_, host);
  const bool closed_here = closed_.erase(id) > 0;
  if (fleet_.state(id) != HostState::kMaintenance) return;
  if (!closed_here) refuse(host + " was closed by someone else");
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

VmId SimulatedCluster::resting_on(const std::string& vm, const std::string& host) const {
  const VmId id = find(vms_, vm);
  if (fleet_.host_of(id) != find(hosts_, host)) refuse(vm + " is not on " + host);
  if (!is_up(fleet_.state(fleet_.host_of(id)))) refuse(host + " is not up");
  if (fleet_.migrating(id) || cold_moves_.contains(id)) refuse(vm + " is moving");
  return id;
}

void SimulatedCluster::check_target(VmId vm, const std::string& to) const {
  const HostId target = find(hosts_, to);
  if (!is_up(fleet_.state(target))) refuse(to + " is not up");
  if (const std::string* tag = missing_tag(fleet_.spec(vm), fleet_.spec(target)))
    refuse(to + " lacks " + *tag);
}

void SimulatedCluster::check(const std::string& vm, const std::string& from, const std::string& to) {
  const VmId id = resting_on(vm, from);
  if (fleet_.spec(id).state == VmState::kPaused) refuse(vm + " is paused, so it cannot shut down");
  if (!to.empty()) check_target(id, to);
}

void SimulatedCluster::stop(const std::string& vm, const std::string& host) {
  check(vm, host, "");
  const VmId id = find(vms_, vm);
  if (fleet_.spec(id).active() && !deaf_.contains(id)) stops_due_.emplace(id, now_ + kGuestShutdownMs);
}

void SimulatedCluster::start(const std::string& vm, const std::string& host) {
  const VmId id = resting_on(vm, host);
  const VmSpec& spec = fleet_.spec(id);
  if (spec.active()) return;
  if (spec.state == VmState::kTemplate) refuse(vm + " is a template");
  if (!spec.reserved && spec.size.memory > fleet_.free(fleet_.host_of(id)).memory)
    refuse(host + " lacks the memory to start " + vm);
  known_.vms[id].spec.state = VmState::kRunning;
  rebuild_fleet();
}

bool SimulatedCluster::move_stopped(const std::string& vm, const std::string& from, const std::string& to) {
  const VmId id = find(vms_, vm);
  const HostId target = find(hosts_, to);
  if (fleet_.spec(id).active()) refuse(vm + " is not stopped");
  if (from == to) refuse(vm + " cannot move to its own host");
  if (fleet_.host_of(id) == target) return true;
  if (const auto move = cold_moves_.find(id); move != cold_moves_.end() && move->second.to == target)
    return false;
  resting_on(vm, from);
  check_target(id, to);
  cold_moves_[id] = {.to = target, .ends = now_ + kColdMoveMs};
  return false;
}

void SimulatedCluster::finish_guest_work() {
  const std::size_t before = stops_due_.size() + cold_moves_.size();
  for (const auto& [vm, due] : std::map(stops_due_)) {
    if (due > now_ || fleet_.migrating(vm)) continue;
    known_.vms[vm].spec.state = VmState::kStopped;
    stops_due_.erase(vm);
  }
  for (const auto& [vm, move] : std::map(cold_moves_)) {
    if (move.ends > now_) continue;
    if (fleet_.host_of(vm) && is_up(fleet_.state(move.to))) known_.vms[vm].host = move.to;
    cold_moves_.erase(vm);
  }
  if (stops_due_.size() + cold_moves_.size() != before) rebuild_fleet();
}

// No event stops or starts a VM, so the fleet is made anew from what is known.
void SimulatedCluster::rebuild_fleet() {
  Snapshot all = known_;
  for (const HostId host : fleet_.hosts()) all.hosts[host].state = fleet_.state(host);
  Fleet fleet(all);
  for (const VmId vm : fleet_.vms()) {
    if (!fleet_.host_of(vm))
      fleet.apply(
          {now_, deleted_.contains(vm) ? EventType::kExit : EventType::kCrash, vm, fleet.host_of(vm)});
    if (fleet_.migrating(vm)) fleet.apply({now_, EventType::kMigrateStart, vm, fleet_.target_of(vm)});
  }
  fleet_ = std::move(fleet);
}

}  // namespace berth
