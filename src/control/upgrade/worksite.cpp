#include "control/upgrade/worksite.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/phrases.h"

namespace berth {

Worksite::Worksite(RolloutParts given_parts, RolloutSettings given_settings, RolloutOptions given_options,
                   CampaignRecord given_record)
    : parts(std::move(given_parts)),
      settings(std::move(given_settings)),
      options(std::move(given_options)),
      record(std::move(given_record)),
      moves(parts.cluster, parts.journal, options.apply, settings.moves, options.moves) {}

void Worksite::warn(const std::string& text) const {
  if (options.moves.on_warning) options.moves.on_warning(text);
}

void Worksite::stop(const std::string& why, bool remote) {
  if (stop_reason.empty() || (remote && !stopped_by_remote)) stop_reason = why;
  stopped_by_remote = stopped_by_remote || remote;
}

std::optional<std::string> Worksite::blackout(Millis length) const {
  if (!options.apply.blackout_at) return std::nullopt;
  std::optional<std::string> found = options.apply.blackout_at(now());
  return found ? found : options.apply.blackout_at(now() + length);
}

bool Worksite::expects_silence() const {
  return std::ranges::any_of(record.visits, [this](const VisitRecord& visit) {
    return visit.awaits_boot() && now() - visit.changed <= settings.boot_timeout_ms;
  });
}

const Snapshot& Worksite::view() {
  if (view_) return *view_;
  try {
    std::vector<std::string> warnings;
    return view_.emplace(parts.cluster.inventory->snapshot(Inventory::Look::kQuick, warnings));
  } catch (const RemoteError& error) {
    throw PlatformError(error);
  }
}

HostId Worksite::find_host(const std::string& id) {
  for (const HostId host : view().hosts.ids()) {
    if (view().hosts[host].spec.name == id) return host;
  }
  return {};
}

const SnapshotVm* Worksite::find_vm(const std::string& id) {
  for (const SnapshotVm& vm : view().vms) {
    if (vm.spec.name == id) return &vm;
  }
  return nullptr;
}

HostState Worksite::state_of(const std::string& host) {
  const HostId id = find_host(host);
  return id ? view().hosts[id].state : HostState::kFailed;
}

std::vector<const SnapshotVm*> Worksite::running_on(const std::string& host) {
  const HostId id = find_host(host);
  std::vector<const SnapshotVm*> vms;
  for (const SnapshotVm& vm : view().vms) {
    if (vm.host == id && vm.spec.active()) vms.push_back(&vm);
  }
  return vms;
}

std::set<std::string> Worksite::hosts_down(const Snapshot& snapshot, VisitRecord::Stage from) const {
  std::set<std::string> listed;
  std::set<std::string> down;
  for (const SnapshotHost& host : snapshot.hosts) {
    listed.insert(host.spec.name);
    if (host.state == HostState::kFailed) down.insert(host.spec.name);
  }
  for (const VisitRecord& visit : record.visits) {
    if ((visit.in_repair && listed.contains(visit.host)) || (visit.is_busy() && visit.stage >= from))
      down.insert(visit.host);
  }
  return down;
}

std::optional<std::string> Worksite::crowding(const std::string& host, const std::set<std::string>& down,
                                              const HostDuties& duties) const {
  if (down.size() >= settings.max_down)
    return fmt::format("max_down is {}, and already down: {}", settings.max_down,
                       list_text({down.begin(), down.end()}));
  for (const std::string& other : down) {
    if (duties.storage.contains(host) && duties.storage.contains(other))
      return "the storage host " + other + " is down";
  }
  return std::nullopt;
}

std::optional<std::string> Worksite::objection_to_absence(const std::string& host) {
  std::set<std::string> down = hosts_down(view(), VisitRecord::Stage::kStopping);
  down.erase(host);
  const HostDuties duties = parts.agenda.duties(view());
  if (auto why = crowding(host, down, duties)) return why;
  if (!duties.voters.contains(host)) return std::nullopt;
  std::size_t left = duties.witnesses;
  for (const SnapshotHost& other : view().hosts) {
    const std::string& name = other.spec.name;
    if (name != host && duties.voters.contains(name) && is_up(other.state) && !down.contains(name)) ++left;
  }
  const std::size_t votes = duties.voters.size() + duties.witnesses;
  if (2 * left > votes) return std::nullopt;
  return fmt::format("without it {} of {} votes would be left, which is no quorum", left, votes);
}

std::string labels_of(const std::vector<const SnapshotVm*>& vms) {
  std::vector<std::string> labels;
  labels.reserve(vms.size());
  for (const SnapshotVm* vm : vms) labels.push_back(vm->spec.label());
  return list_text(labels);
}

}  // namespace berth
