#include "decide/upgrade/down_limits.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "decide/explain/wording.h"

namespace berth {

DownLimits::DownLimits(const Snapshot& snapshot, const Campaign& campaign, const UpgradeSettings& settings)
    : snapshot_(snapshot),
      campaign_(campaign),
      settings_(settings),
      down_(snapshot.hosts.size()),
      votes_(static_cast<std::int64_t>(settings.witnesses)) {
  std::map<std::string_view, std::size_t> numbers{{"", 0}};
  for (const HostId host : snapshot.hosts.ids()) {
    const CampaignHost& role = campaign.hosts[host];
    group_of_.add(numbers.try_emplace(role.group, numbers.size()).first->second);
    groups_.resize(numbers.size());
    ++groups_[group_of_[host]].hosts;
    votes_ += role.votes ? 1 : 0;
    count_absence(host, +1);
    const bool serving = snapshot.hosts[host].state == HostState::kOn;
    if (role.in_repair || role.busy_until || !(serving || asleep(host))) set_down(host, true);
  }
}

void DownLimits::count_absence(HostId host, int sign) {
  if (!absent(host)) return;
  votes_absent_ += campaign_.hosts[host].votes ? sign : 0;
  storage_absent_ += campaign_.hosts[host].storage ? sign : 0;
}

void DownLimits::set_down(HostId host, bool down) {
  count_absence(host, -1);
  down_[host] = down;
  count_absence(host, +1);
  down ? ++hosts_down_ : --hosts_down_;
  if (group_of_[host] == 0) return;
  Group& group = groups_[group_of_[host]];
  if (down && group.down++ == 0) ++groups_down_;
  if (!down && --group.down == 0) --groups_down_;
}

DownLimit DownLimits::limit_on(HostId host) const {
  if (at_cap()) return DownLimit::kCap;
  if (group_of_[host] != 0) {
    constexpr double kFloatError = 1e-9;
    const Group& group = groups_[group_of_[host]];
    if (group.down > 0 && ratio(group.down + 1, group.hosts) > settings_.group_share + kFloatError)
      return DownLimit::kGroup;
    if (group.down == 0 && settings_.groups_at_once > 0 && groups_down_ >= settings_.groups_at_once)
      return DownLimit::kGroups;
  }
  const CampaignHost& role = campaign_.hosts[host];
  const int leaving = asleep(host) ? 0 : 1;
  if (role.storage && storage_absent_ + leaving > 1) return DownLimit::kStorage;
  if (role.votes && 2 * (votes_ - votes_absent_ - leaving) <= votes_) return DownLimit::kQuorum;
  return DownLimit::kNone;
}

template <typename Filter>
std::string DownLimits::names_where(Filter counts) const {
  std::vector<std::string> names;
  for (const HostId host : down_.ids()) {
    if (counts(host)) names.push_back(snapshot_.hosts[host].spec.name);
  }
  return names_text(names) + (names.size() == 1 ? " is" : " are");
}

UpgradeBlocker DownLimits::blocker(HostId host, DownLimit limit) const {
  const std::string& name = snapshot_.hosts[host].spec.name;
  const auto is_down = [this](HostId other) { return down_[other]; };
  switch (limit) {
    case DownLimit::kGroup:
      return {name,
              fmt::format("{} already down in group {}", names_where([&](HostId other) {
                            return down_[other] && group_of_[other] == group_of_[host];
                          }),
                          campaign_.hosts[host].group),
              "bring that back, or raise group_share"};
    case DownLimit::kGroups:
      return {name, names_where(is_down) + " already down in another group",
              "bring that back, or raise groups_at_once"};
    case DownLimit::kStorage:
      return {name, "it holds storage, and " + names_where([this](HostId other) {
                      return absent(other) && campaign_.hosts[other].storage;
                    }) + " already down",
              "bring every storage host up"};
    case DownLimit::kQuorum:
      return {name,
              fmt::format("without it {} of {} votes would be left, which is no quorum",
                          votes_ - votes_absent_ - (asleep(host) ? 0 : 1), votes_),
              votes_absent_ > 0 ? "bring every voting host up" : "add a witness, and count it in witnesses"};
    default:
      return {name,
              fmt::format("{} already down, and max_down is {}", names_where(is_down), settings_.max_down),
              "bring that back, or raise max_down"};
  }
}

}  // namespace berth
