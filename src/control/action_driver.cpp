#include "control/action_driver.h"

namespace berth {

using Finding = Report::Finding;

std::optional<std::string> ActionDriver::lack(const NamedAction& action) const {
  const bool switches = action.type == ActionType::kPowerOn || action.type == ActionType::kPowerOff;
  if (!switches || (cluster_.power && cluster_.power->manages(action.host))) return std::nullopt;
  return "Berth may not switch the power of " + action.host;
}

void ActionDriver::require_rights(std::span<const ActionRecord> records) const {
  std::vector<Move> moves;
  bool closes = false;
  for (const ActionRecord& record : records) {
    if (record.state != ActionState::kWaiting) continue;
    if (record.action.type == ActionType::kMigrate) moves.push_back(move_of(record));
    closes = closes || record.action.type == ActionType::kClose;
  }
  if (closes && cluster_.maintenance) cluster_.maintenance->require_rights();
  if (!moves.empty()) cluster_.migrations->require_rights(moves);
}

Move ActionDriver::move_of(const ActionRecord& record) const {
  return {.vm = record.action.vm,
          .from = record.action.from,
          .to = record.action.host,
          .platform_chooses = record.action.platform_chooses,
          .copying = copying_,
          .asked_at = record.asked.value_or(0),
          .handle = record.handle};
}

std::string ActionDriver::start(const ActionRecord& record) {
  const std::string& host = record.action.host;
  if (record.action.type == ActionType::kMigrate) return cluster_.migrations->start(move_of(record));
  if (record.action.type == ActionType::kPowerOn) cluster_.power->switch_on(host);
  if (record.action.type == ActionType::kPowerOff) {
    // Otherwise a crash now would leave a host that seems to have failed.
    journal_.mark_switched_off(host, true);
    cluster_.power->switch_off(host);
  }
  return "sent";
}

Sighting ActionDriver::follow(const ActionRecord& record, bool overdue) {
  if (record.action.type == ActionType::kMigrate) return follow_move(record);
  // Closing twice does no harm, so it needs no finding out.
  return record.action.type == ActionType::kClose ? close(record.action.host) : follow_power(record, overdue);
}

Sighting ActionDriver::follow_move(const ActionRecord& record) {
  const MoveStatus status = cluster_.migrations->poll(move_of(record));
  Sighting sighting{.detail = status.detail, .progress = status.progress, .stall = status.stall};
  if (status.stage == MoveStatus::Stage::kNeverStarted) sighting.finding = Finding::kNeverStarted;
  sighting.refused = status.stage == MoveStatus::Stage::kRefused;
  if (sighting.refused || status.stage == MoveStatus::Stage::kFailed) sighting.finding = Finding::kFailed;
  if (status.stage != MoveStatus::Stage::kArrived) return sighting;
  sighting.finding = Finding::kSucceeded;
  sighting.arrived_on = status.host;
  if (!status.host.empty() && status.host != record.action.host)
    sighting.detail = "the platform chose " + status.host + " rather than " + record.action.host;
  return sighting;
}

// A controller's word settles that a host is off. Only the platform's settles that it is up.
Sighting ActionDriver::follow_power(const ActionRecord& record, bool overdue) {
  const std::string& host = record.action.host;
  if (const auto lacking = lack(record.action)) return {Finding::kFailed, *lacking};
  const bool waking = record.action.type == ActionType::kPowerOn;
  const std::optional<bool> powered = cluster_.power->is_on(host);
  const auto is_seen_up = [&] { return is_up(look_(host).value_or(HostState::kFailed)); };
  if (waking && powered != false && is_seen_up()) {
    journal_.mark_switched_off(host, false);
    return {Finding::kSucceeded};
  }
  if (!waking && !(powered ? *powered : is_seen_up()))
    return {Finding::kSucceeded,
            powered ? "" : "it has gone silent, and has no controller to confirm that it is off"};
  // Asking again is harmless, but only after another check of the cluster.
  if (record.handle.empty() && powered != waking && (waking || is_seen_up())) return {Finding::kNeverStarted};
  if (!overdue) return {};
  if (waking)
    return {Finding::kFailed,
            powered == true ? "it has power, but has not joined the cluster" : "it did not start"};
  journal_.mark_switched_off(host, false);
  return {Finding::kFailed, "it is still on, and Berth never cuts the power"};
}

Sighting ActionDriver::close(const std::string& host) {
  if (!cluster_.maintenance) {
    journal_.mark_closed(host);
    return {Finding::kSucceeded,
            "for Berth alone: the platform has no way to close a host, so others may still put VMs there"};
  }
  try {
    cluster_.maintenance->close(host);
  } catch (const RemoteError& error) {
    if (!error.did_nothing()) throw;
    return {Finding::kFailed, error.what()};
  }
  return {Finding::kSucceeded};
}

}  // namespace berth
