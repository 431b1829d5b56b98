// Which hosts are down, and whether one more may go: the cap, groups, storage and quorum.
#pragma once

#include <cstdint>
#include <vector>

#include "decide/upgrade/schedule.h"

namespace berth {

enum class DownLimit : std::uint8_t { kNone, kCap, kGroup, kGroups, kStorage, kQuorum };

class DownLimits {
 public:
  // Hosts that are in repair, failed, closed or being visited start as down. A sleeping one only loses
  // its vote and its storage.
  DownLimits(const Snapshot& snapshot, const Campaign& campaign, const UpgradeSettings& settings);

  bool is_down(HostId host) const { return down_[host]; }
  bool at_cap() const { return hosts_down_ >= settings_.max_down; }
  DownLimit limit_on(HostId host) const;
  UpgradeBlocker blocker(HostId host, DownLimit limit) const;

  void set_down(HostId host, bool down);

 private:
  struct Group {
    std::size_t hosts = 0;
    std::size_t down = 0;
  };

  bool asleep(HostId host) const { return snapshot_.hosts[host].state == HostState::kOff; }
  bool absent(HostId host) const { return down_[host] || asleep(host); }
  void count_absence(HostId host, int sign);
  template <typename Filter>
  std::string names_where(Filter counts) const;

  const Snapshot& snapshot_;
  const Campaign& campaign_;
  const UpgradeSettings& settings_;
  IdVector<HostId, bool> down_;
  IdVector<HostId, std::size_t> group_of_;  // Zero for none.
  std::vector<Group> groups_{1};
  std::size_t hosts_down_ = 0;
  std::size_t groups_down_ = 0;
  std::int64_t storage_absent_ = 0;
  std::int64_t votes_ = 0;
  std::int64_t votes_absent_ = 0;
};

}  // namespace berth
