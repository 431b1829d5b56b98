#include "decide/upgrade/spare_room_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "decide/explain/wording.h"

namespace berth {
namespace {

// Each exact check restarts every VM on trial.
bool affords_exact_checks(const Fleet& fleet, const Campaign& campaign, const UpgradeSettings& settings) {
  constexpr std::size_t kMostRestarts = 1'000'000;
  constexpr std::size_t kTurnsPerWindow = 8;
  const std::size_t at_once = std::min(settings.max_down, fleet.host_count());
  const std::size_t visits = std::min(
      {fleet.host_count(), campaign.upgrades.size(), at_once * campaign.windows.size() * kTurnsPerWindow});
  return visits * (fleet.vm_count() + fleet.host_count()) <= kMostRestarts;
}

}  // namespace

SpareRoomCheck::SpareRoomCheck(Fleet& fleet, const Campaign& campaign, const UpgradeSettings& settings)
    : fleet_(fleet), wanted_(settings.spare_hosts), exact_(affords_exact_checks(fleet, campaign, settings)) {
  for (const HostId host : fleet.hosts()) {
    const Resources& capacity = fleet.capacity(host);
    largest_host_ = most_of(largest_host_, capacity);
    if (is_up(fleet.state(host))) room_ -= fleet.allocated(host);
    if (fleet.state(host) == HostState::kOn) room_ += capacity;
  }
  if (wanted_ == 0 || !exact_) return;
  // A shortage that the campaign has itself caused excuses nothing.
  Trial trial(fleet);
  for (const HostId host : fleet.hosts()) {
    if (campaign.hosts[host].busy_until || campaign.hosts[host].in_repair)
      trial.set_state(host, HostState::kOn);
  }
  Failover failover(fleet);
  survivable_ = failover.judge(wanted_).summary.survivable;
  if (survivable_ == 0) shortage_ = failover.shortage(std::numeric_limits<std::size_t>::max());
}

bool SpareRoomCheck::suffices(const Resources& gained) {
  if (wanted_ == 0) return true;
  if (!exact_) {
    const auto spares = static_cast<std::int64_t>(wanted_);
    return (room_ + gained).covers({spares * largest_host_.cpus, spares * largest_host_.memory});
  }
  Failover failover(fleet_);
  fatal_ = failover.judge(std::max<std::size_t>(survivable_, 1)).fatal;
  return !fatal_ || (shortage_ > 0 && failover.shortage(shortage_) <= shortage_);
}

UpgradeBlocker SpareRoomCheck::blocker(HostId host) const {
  const std::string& name = name_of(fleet_, host);
  std::string reason = fmt::format("while {} is down, the other hosts would lack room for {} failing too",
                                   name, count_text(fatal_ ? fatal_->hosts.size() : wanted_, "host"));
  if (fatal_) {
    reason += fmt::format(": without {}, {} could not be restarted", names_of(fleet_, fatal_->hosts),
                          names_of(fleet_, fatal_->without_room));
  }
  return {name, reason,
          fmt::format("add room, or accept that risk with spare_hosts = {0} or --spare-hosts {0}",
                      (fatal_ ? fatal_->hosts.size() : wanted_) - 1)};
}

std::optional<std::string> SpareRoomCheck::note() const {
  if (wanted_ == 0) return std::nullopt;
  if (!exact_) return "At this size, room for failures is checked by totals, without rules or tags";
  if (survivable_ == wanted_) return std::nullopt;
  return fmt::format("The cluster already lacks room for {} failing, so visits must only not make that worse",
                     count_text(survivable_ + 1, "host"));
}

}  // namespace berth
