// The hosts' shares, and the band of one tolerance's width that they should all be brought into.
#pragma once

#include <array>
#include <set>
#include <utility>
#include <vector>

#include "decide/plan/shares.h"

namespace berth {

// An amount in each dimension.
using Load = std::array<std::int64_t, kDimensions.size()>;

class Balance {
 public:
  Balance(const Fleet& fleet, double tolerance);

  // Fits the bands to the shares as they are now.
  void choose_bands();
  // Call after the host's load has changed.
  void update(HostId host);

  bool within_tolerance() const;
  // How far its shares lie outside the bands.
  double distance(HostId host) const { return distances_[host]; }
  // How much nearer the bands two hosts would come if `load` went from one to the other.
  // It is 0 unless the variance of the shares would fall too.
  double gain(HostId from, HostId to, const Load& load) const;

  struct Partners {
    bool receive = false;  // Whether they should take load from the host, or give to it.
    std::vector<HostId> hosts;
  };
  // The hosts at the other extreme of the dimension in which this one is furthest out. In a large
  // cluster, half are drawn from the whole far side, since the extremes may be there for being stuck.
  Partners partners_for(HostId host, std::size_t count) const;

 private:
  struct Axis {
    double low = 0;
    double high = 0;
    double weight = 0;  // Makes the dimensions comparable: one over the size of all hosts.
    std::set<std::pair<double, HostId>> order;
    std::vector<HostId> by_share;  // As they were when the band was chosen.
  };
  struct Position {
    double share = 0;
    double per_unit = 0;
    bool counts = false;
  };

  void choose_band(Dimension dimension);
  double outside(Dimension dimension, double share) const;
  double distance_after(HostId host, const Load& load, double sign) const;

  const Fleet& fleet_;
  double tolerance_;
  std::array<Axis, kDimensions.size()> axes_;
  IdVector<HostId, std::array<Position, kDimensions.size()>> positions_;
  IdVector<HostId, double> distances_;
};

}  // namespace berth
