#include "decide/plan/balance.h"

#include <algorithm>

#include "base/random.h"

namespace berth {

Balance::Balance(const Fleet& fleet, double tolerance)
    : fleet_(fleet), tolerance_(tolerance), positions_(fleet.host_count()), distances_(fleet.host_count()) {
  for (const HostId host : fleet.hosts()) update(host);
  choose_bands();
}

void Balance::choose_bands() {
  for (const Dimension dimension : kDimensions) choose_band(dimension);
  for (const HostId host : fleet_.hosts()) distances_[host] = distance_after(host, {}, 0);
}

void Balance::update(HostId host) {
  for (const Dimension dimension : kDimensions) {
    Position& position = positions_[host][dimension];
    axes_[dimension].order.erase({position.share, host});
    position = {.share = host_share(fleet_, host, dimension),
                .per_unit = ratio(1, host_size(fleet_, host, dimension)),
                .counts = counts_in(fleet_, host, dimension)};
    if (position.counts) axes_[dimension].order.emplace(position.share, host);
  }
  distances_[host] = distance_after(host, {}, 0);
}

// Where as much load lies above the band as is missing below it, so that each move serves both ends.
void Balance::choose_band(Dimension dimension) {
  Axis& axis = axes_[dimension];
  if (axis.order.empty()) return;
  axis.by_share.clear();
  for (const auto& [share, host] : axis.order) axis.by_share.push_back(host);
  std::int64_t total = 0;
  for (const HostId host : fleet_.hosts()) total += host_size(fleet_, host, dimension);
  axis.weight = ratio(1, total);
  double least = axis.order.begin()->first;
  double most = axis.order.rbegin()->first - tolerance_;
  for (int halving = 0; halving < 30 && least < most; ++halving) {
    const double low = (least + most) / 2;
    double surplus = 0;
    for (const HostId host : fleet_.hosts()) {
      const Position& position = positions_[host][dimension];
      if (position.counts)
        surplus += (position.share - std::clamp(position.share, low, low + tolerance_)) / position.per_unit;
    }
    (surplus > 0 ? least : most) = low;
  }
  axis.low = (least + most) / 2;
  axis.high = axis.low + tolerance_;
}

bool Balance::within_tolerance() const {
  return std::ranges::all_of(axes_, [this](const Axis& axis) {
    return axis.order.empty() ||
           axis.order.rbegin()->first - axis.order.begin()->first <= tolerance_ + kShareSlack;
  });
}

double Balance::outside(Dimension dimension, double share) const {
  return std::max({axes_[dimension].low - share, share - axes_[dimension].high, 0.0});
}

double Balance::distance_after(HostId host, const Load& load, double sign) const {
  double total = 0;
  for (const Dimension dimension : kDimensions) {
    const Position& position = positions_[host][dimension];
    if (position.counts)
      total += outside(dimension,
                       position.share + sign * static_cast<double>(load[dimension]) * position.per_unit);
  }
  return total;
}

double Balance::gain(HostId from, HostId to, const Load& load) const {
  // Each host's squared share weighs by its size, so that the least sum is at equal shares.
  double variance_change = 0;
  for (const Dimension dimension : kDimensions) {
    const Position& giver = positions_[from][dimension];
    const Position& taker = positions_[to][dimension];
    const auto amount = static_cast<double>(load[dimension]);
    variance_change += amount * axes_[dimension].weight *
                       (2 * (taker.share - giver.share) + amount * (giver.per_unit + taker.per_unit));
  }
  if (variance_change > -kShareSlack * kShareSlack) return 0;
  return distances_[from] + distances_[to] - distance_after(from, load, -1) - distance_after(to, load, +1);
}

Balance::Partners Balance::partners_for(HostId host, std::size_t count) const {
  const auto how_far = [&](Dimension dimension) {
    return positions_[host][dimension].counts ? outside(dimension, positions_[host][dimension].share) : 0;
  };
  const Dimension worst = std::ranges::max(kDimensions, {}, how_far);
  const Axis& axis = axes_[worst];
  Partners partners{.receive = positions_[host][worst].share > axis.high};
  const std::size_t far_side = axis.by_share.size() / 3;
  Random random = Random(host.index(), "partners").for_item(fleet_.vms_on(host).size());
  while (far_side > 4 * count && partners.hosts.size() < count / 2) {
    const std::size_t place = random.below(far_side);
    partners.hosts.push_back(axis.by_share[partners.receive ? place : axis.by_share.size() - 1 - place]);
  }
  std::erase(partners.hosts, host);
  const auto take = [&](auto entry, const auto& end) {
    for (; entry != end && entry->second != host && partners.hosts.size() < count; ++entry)
      partners.hosts.push_back(entry->second);
  };
  partners.receive ? take(axis.order.begin(), axis.order.end())
                   : take(axis.order.rbegin(), axis.order.rend());
  return partners;
}

}  // namespace berth
