#include "app/open_host.h"

#include "app/snapshot_lookup.h"
#include "base/blocked.h"
#include "control/action_driver.h"
#include "io/clock.h"
#include "store/action_log.h"
#include "store/host_marks.h"
#include "store/opening_entry.h"
#include "store/upgrade_journal.h"

namespace berth {
namespace {

HostState state_of(LiveCluster& live, const std::string& host) {
  std::vector<std::string> warnings;
  const Snapshot snapshot = live.cluster.inventory->snapshot(Inventory::Look::kQuick, warnings);
  return snapshot.hosts[find_host(snapshot, host)].state;
}

}  // namespace

bool open_host(LiveCluster& live, const std::string& host) {
  Lease lease(*live.records, live.name);
  return open_host(
      live, lease,
      {.host = host, .reason = "berth host open", .done = wall_clock(), .done_by = operator_name()});
}

bool open_host(LiveCluster& live, Lease& lease, const LoneAction& opening) {
  const std::string& host = opening.host;
  const CampaignProgress progress = read_progress(*live.records, live.name);
  if (progress.in_repair.contains(host))
    throw Blocked(host + " is in repair after an upgrade; once it is mended, run berth upgrade clear " +
                  host);
  if (progress.busy_until.contains(host))
    throw Blocked(host + " is in the middle of an upgrade; berth upgrade run finishes that, and opens it");

  const auto left_closed = [&host] {
    return Blocked(host + " is in maintenance by someone else's doing, so Berth leaves it closed");
  };
  const HostState before = state_of(live, host);
  const bool is_marked = HostMarks(*live.records, live.name).hosts_with(HostMark::kClosed).contains(host);
  // A host that is off or has failed does not show whether its platform has it closed.
  const bool asks_platform = live.cluster.maintenance && before != HostState::kOn;
  if (!is_marked && !asks_platform) {
    if (before == HostState::kMaintenance) throw left_closed();
    return false;
  }

  OpeningEntry entry(lease, opening);
  try {
    if (asks_platform) live.cluster.maintenance->open(host);
  } catch (const RemoteError& error) {
    if (error.did_nothing()) entry.withdraw();
    if (error.kind() == RemoteError::Kind::kRefused) throw Blocked(error.what());
    throw;
  }
  entry.confirm();
  if (before == HostState::kMaintenance && state_of(live, host) == HostState::kMaintenance)
    throw left_closed();
  return is_marked || before == HostState::kMaintenance;
}

std::optional<std::string> close_host(LiveCluster& live, const std::string& host) {
  Lease lease(*live.records, live.name);
  if (state_of(live, host) != HostState::kOn) return std::nullopt;
  if (live.cluster.maintenance) live.cluster.maintenance->require_rights();

  RunRecord run{.applied = wall_clock(), .applied_by = operator_name()};
  // Only one plan may be unfinished, and closing twice does no harm, so it counts as failed until it is over.
  run.actions.push_back({.action = {.type = ActionType::kClose, .host = host, .reason = "berth host close"},
                         .state = ActionState::kFailed,
                         .detail = "it was asked for, and its outcome is unknown",
                         .attempts = 1,
                         .asked = run.applied,
                         .changed = run.applied});
  ActionRecord& record = run.actions.front();
  ActionLog log(lease);
  ActionDriver driver(live.cluster, log, {}, {});
  live.records->transaction([&] {
    log.add(run);
    log.save(run, 0);
  });
  const Sighting sighting = driver.follow(record, false);
  const bool closed = sighting.finding == Report::Finding::kSucceeded;
  record.state = closed ? ActionState::kSucceeded : ActionState::kFailed;
  record.detail = sighting.detail;
  record.changed = wall_clock();
  log.save(run, 0);
  if (!closed) throw RemoteError(RemoteError::Kind::kBroken, host, "was not closed: " + sighting.detail);
  return sighting.detail;
}

}  // namespace berth
