#include "control/load_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace berth {
namespace {

std::set<std::string> vms_moved_by(std::span<const ActionRecord> actions) {
  std::set<std::string> vms;
  for (const ActionRecord& record : actions) {
    if (under_way(record.state) || record.state == ActionState::kSucceeded) vms.insert(record.action.vm);
  }
  return vms;
}

}  // namespace

LoadCheck::LoadCheck(Cluster cluster, std::set<std::string> measured_hosts,
                     std::span<const ActionRecord> actions)
    : cluster_(std::move(cluster)),
      measured_hosts_(std::move(measured_hosts)),
      moved_vms_(vms_moved_by(actions)) {}

bool LoadCheck::is_in_doubt(const FreshView& view, const NamedAction& action) const {
  return measured_hosts_.contains(action.host) && view.is_blind(action, moved_vms_);
}

bool LoadCheck::consult_history(const FreshView& quick, std::span<const ActionRecord> actions, Millis now) {
  moved_vms_ = vms_moved_by(actions);
  if (!cluster_.load_history || now < consult_again_) return false;
  thorough_.reset();
  const auto needs_it = [&](const ActionRecord& record) {
    return record.state == ActionState::kWaiting && is_in_doubt(quick, record.action);
  };
  if (std::ranges::none_of(actions, needs_it)) return false;
  std::vector<std::string> warnings;
  thorough_.emplace(cluster_.inventory->snapshot(Inventory::Look::kThorough, warnings));
  consult_again_ = now + kMinute;
  return true;
}

std::optional<std::string> LoadCheck::fault(const FreshView& quick, const NamedAction& action) const {
  if (!is_in_doubt(quick, action) || (thorough_ && !is_in_doubt(*thorough_, action))) return std::nullopt;
  return fmt::format("the CPU use of {} is no longer known", action.host);
}

}  // namespace berth
