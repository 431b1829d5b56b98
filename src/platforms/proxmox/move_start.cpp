#include "platforms/proxmox/move_start.h"

#include <fmt/core.h>

#include <algorithm>
#include "platforms/words.h"

namespace berth::proxmox {
namespace {

[[noreturn]] void refuse(const Move& move, const std::string& reason) {
  throw RemoteError(RemoteError::Kind::kRefused, kPlatform,
                    fmt::format("{} cannot move to {}: {}", move.vm, move.to, reason));
}

// Whether the words are those of a check that Proxmox makes before it begins a task.
bool is_early_refusal(const Rejection& rejection) {
  return mentions_any(rejection.what(),
                      {"is locked", "no quorum", "is not available on node", "not a replication target",
                       "without --online", "no such cluster node", "does not exist", "is disabled"});
}

bool is_taken_along(const Move& move, const Findings& found) {
  const HaService* service = found.ha.service(move.vm);
  return service != nullptr && !companions(found.ha_rules, move.vm).empty() &&
         (service->moving() || found.index.guests.at(move.vm).node == move.to);
}

void check_target(const Move& move, const Findings& found) {
  const auto target = std::ranges::find(found.snapshot.hosts, move.to,
                                        [](const SnapshotHost& host) { return host.spec.name; });
  if (target == found.snapshot.hosts.end() || target->state != HostState::kOn)
    refuse(move, "that node is not taking guests");
  std::set<std::string> party = companions(found.ha_rules, move.vm);
  party.insert(move.vm);
  std::map<std::string, Mebibytes> copied;
  for (const auto& [guest, needs] : found.needs) {
    if (!party.contains(guest) || found.index.guests.at(guest).node == move.to) continue;
    for (const std::string& tag : needs.tags) {
      if (!std::ranges::binary_search(target->spec.tags, tag))
        refuse(move, fmt::format("that node lacks {}, which {} needs", tag, guest));
    }
    for (const auto& [storage, size] : needs.copied_storage) copied[storage] += size;
  }
  for (const auto& [storage, size] : copied) {
    // A thin pool that fills up stops every guest on it.
    if (found.index.nodes.at(move.to).storage.at(storage).free < size)
      refuse(move, fmt::format("{} there lacks room for {:.1f} GiB of disks", storage, to_gib(size)));
  }
}

HttpFields request_form(const Move& move, const Guest& guest, const Consent& consent) {
  HttpFields form{{"target", move.to}};
  // Proxmox ignores these for a guest that is stopped.
  if (!guest.is_container) form.emplace_back("online", "1");
  if (!guest.is_container && consent.copy_local_disks) form.emplace_back("with-local-disks", "1");
  if (guest.is_container && consent.restart_containers) form.emplace_back("restart", "1");
  return form;
}

Findings look_before(Survey& survey, const Move& move) {
  Findings found = survey.take(Inventory::Look::kQuick, &move);
  if (!found.index.guests.contains(move.vm)) refuse(move, "there is no such guest");
  return found;
}

void check_findings(const Move& move, const Findings& found) {
  const Guest& guest = found.index.guests.at(move.vm);
  const HaService* service = found.ha.service(move.vm);
  if (guest.node != move.from) refuse(move, fmt::format("it is on {}, not {}", guest.node, move.from));
  if (move.to == move.from) refuse(move, "it is there already");
  if (const std::string& obstacle = found.needs.at(move.vm).obstacle; !obstacle.empty())
    refuse(move, "it " + obstacle);
  if (!guest.lock.empty() || (service != nullptr && service->moving())) refuse(move, "it is moving already");
  check_target(move, found);
}

void check_with_proxmox(Api& api, const Move& move, const Guest& guest) {
  const Consent& consent = api.settings().consent;
  const std::optional<Precheck> verdict = read_precheck(api, guest, consent);
  if (!verdict) return;
  // It judges a running guest for a live move, which takes more.
  if (!verdict->obstacle.empty() && !(consent.stop_first && guest.active()))
    refuse(move, "it " + verdict->obstacle);
  if (verdict->barred.contains(move.to)) refuse(move, "the precheck finds " + verdict->barred.at(move.to));
}

}  // namespace

void check_move(Api& api, Survey& survey, const Move& move) {
  const Findings found = look_before(survey, move);
  check_findings(move, found);
  check_with_proxmox(api, move, found.index.guests.at(move.vm));
}

std::string start_move(Api& api, Survey& survey, const Move& move) {
  const Findings found = look_before(survey, move);
  if (is_taken_along(move, found)) return std::string(kTakenAlong);
  check_findings(move, found);
  const Guest& guest = found.index.guests.at(move.vm);
  try {
    check_with_proxmox(api, move, guest);
    return api.post(guest.path() + "/migrate", request_form(move, guest, api.settings().consent));
  } catch (const Rejection& rejection) {
    if (!rejection.did_nothing() && is_early_refusal(rejection)) refuse(move, rejection.what());
    throw;
  }
}

}  // namespace berth::proxmox
