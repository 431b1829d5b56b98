#include "app/guard.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/guard_placement.h"
#include "app/guard_round.h"
#include "base/blocked.h"
#include "base/error.h"
#include "base/phrases.h"
#include "formats/json/document.h"
#include "formats/snapshot/snapshot_reader.h"
#include "formats/snapshot/snapshot_writer.h"
#include "store/action_log.h"

namespace berth {
namespace {

// A stopped copy on another host does not mean that the VM was stopped.
bool is_out_of_sight(GuardRound& round, const GuardedVm& vm) {
  return round.census.silent.contains(vm.host) && round.census.vms[vm.kept.identity].active.empty();
}

// A VM may move to a host that goes silent before the next round. Only Berth's journal can show that:
// after anyone else's doing, it may as well have been deleted, or be running outside the cluster.
void follow_journal(GuardRound& round, GuardedVm& vm) {
  const Census::Copies& copies = round.census.vms[vm.kept.identity];
  if (!copies.active.empty() || !copies.stopped.empty()) return;
  const auto host = moved_to(*round.live.records, round.live.name, vm.id, vm.watched);
  if (host && round.census.silent.contains(*host)) vm.host = *host;
}

void watch(GuardRound& round, const std::string& id) {
  const auto known = round.vms.find(id);
  const bool is_known = known != round.vms.end();
  if (is_known && !known->second.starting_on.empty()) return;
  GuardedVm vm = is_known ? known->second : GuardedVm{.id = id};
  const SnapshotVm* seen = round.find(id);
  if (is_known) follow_journal(round, vm);
  if (is_known && is_out_of_sight(round, vm)) {
    if (round.clock() > vm.watched + kGuardMemory) return;
  } else if (is_known && round.census.vms[vm.kept.identity].stopped.contains(vm.host) &&
             round.census.vms[vm.kept.identity].active.empty()) {
    vm.running = false;
  } else if (seen == nullptr) {
    const auto is_silent = [](const SnapshotHost& host) { return host.state == HostState::kFailed; };
    const bool may_be_hidden = is_known && std::ranges::any_of(round.snapshot.hosts, is_silent);
    round.report.problems.push_back(fmt::format(
        "{} is to be guarded, but no host that answers has it{}", id,
        may_be_hidden && vm.running ? "; nothing shows that it went to a silent one, so it is not restarted"
                                    : ""));
    if (!is_known || may_be_hidden) return;
    vm.running = false;
  } else {
    const SnapshotHost& host = round.snapshot.hosts[seen->host];
    if (!is_up(host.state)) return;
    vm.kept = round.recovery.describe(id, host.spec.name);
    vm.host = host.spec.name;
    vm.running = seen->spec.state == VmState::kRunning;
  }
  vm.watched = round.clock();
  round.records.note(vm);
}

void look(GuardRound& round) {
  const GuardSettings& settings = round.recovery.settings();
  std::vector<std::string> warnings;
  round.snapshot = round.live.cluster.inventory->snapshot(Inventory::Look::kQuick, warnings);
  round.census = round.recovery.census({});
  std::set<std::string> ids = settings.checkpoint;
  ids.insert(settings.restart.begin(), settings.restart.end());
  round.vms = round.records.vms();
  for (const auto& [id, vm] : round.vms) {
    if (!ids.contains(id)) round.records.forget(vm);
  }
  for (const std::string& id : ids) round.attempt(id + " could not be read", [&] { watch(round, id); });

  round.vms = round.records.vms();
  std::map<std::string, std::string> running;
  for (const auto& [id, vm] : round.vms) {
    if (vm.running) running[id] = vm.host;
  }
  if (const auto view = round.records.view()) {
    const JsonDocument document = parse_json(*view, round.live.records->path(), "a snapshot");
    recall_vms(read_snapshot(document, warnings), running, round.snapshot);
  }
  round.records.save_view(snapshot_json(round.snapshot));
}

// A failed host that returns still has the definitions of the VMs that were restarted elsewhere.
void remove_left_copies(GuardRound& round, const GuardedVm& vm) {
  const Census::Copies& copies = round.census.vms[vm.kept.identity];
  const bool is_at_home = copies.active.contains(vm.host) || copies.stopped.contains(vm.host);
  if (!is_at_home || !vm.starting_on.empty()) return;
  for (const std::string& host : round.records.left_copies(vm.kept)) {
    if (round.census.silent.contains(host) || (host != vm.host && copies.active.contains(host))) continue;
    if (!round.may_act()) return;
    if (host != vm.host && copies.stopped.contains(host)) {
      round.recovery.remove_copy(vm.kept, host);
      round.report.done.push_back(fmt::format("removed the old definition of {} from {}", vm.id, host));
    }
    round.records.forget_left_copy(vm.kept, host);
  }
}

void check_for_twins(GuardRound& round, const GuardedVm& vm) {
  const std::set<std::string>& hosts = round.census.vms[vm.kept.identity].active;
  const SnapshotVm* seen = round.find(vm.id);
  if (hosts.size() < 2 || seen == nullptr || seen->moving || seen->spec.migratable) return;
  round.report.problems.push_back(
      fmt::format("{} is active at once on {}; stop all but one, or it may ruin its disks", vm.id,
                  list_text({hosts.begin(), hosts.end()})));
}

GuardRound run_round(const LiveCluster& live, const std::function<Millis()>& clock, Lease* lease) {
  GuardRound round{.live = live,
                   .recovery = *live.cluster.recovery,
                   .clock = clock,
                   .records = GuardRecords(*live.records, live.name),
                   .lease = lease};
  look(round);
  restart_lost_vms(round);
  for (const auto& entry : round.vms) {
    const GuardedVm& vm = entry.second;
    check_for_twins(round, vm);
    round.attempt("an old definition of " + vm.id + " remains", [&] { remove_left_copies(round, vm); });
    if (round.recovery.settings().checkpoint.contains(vm.id))
      round.attempt(vm.id + " gets no checkpoint", [&] { keep_checkpoints(round, vm); });
  }
  return round;
}

}  // namespace

GuardReport guard_cluster(const LiveCluster& live, const std::function<Millis()>& clock) {
  if (!live.cluster.recovery)
    throw InputError(
        fmt::format("berth guard is for libvirt; on {}, use the platform's own HA", live.platform));
  const GuardSettings& settings = live.cluster.recovery->settings();
  if (settings.checkpoint.empty() && settings.restart.empty())
    throw InputError(
        fmt::format("no VM is opted in; list some under checkpoint or restart in [{}.guard]", live.platform));

  GuardRound first = run_round(live, clock, nullptr);
  if (!first.wants_lease) return first.report;
  std::optional<Lease> lease;
  try {
    lease.emplace(*live.records, live.name);
  } catch (const Blocked& held) {
    first.report.problems.push_back(fmt::format("the guard has to wait: {}", held.what()));
    return first.report;
  }
  // What it saw without the lease may have been changed by the last holder.
  return run_round(live, clock, &*lease).report;
}

}  // namespace berth
