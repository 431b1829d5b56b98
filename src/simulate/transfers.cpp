#include "simulate/transfers.h"

#include <algorithm>
#include <cmath>

namespace berth {

Transfers::Transfers(const Fleet& fleet, const MigrationSettings& settings)
    : fleet_(fleet), settings_(settings), on_link_(fleet.host_count()), on_uplink_(fleet.host_count()) {}

void Transfers::start(VmId vm, HostId to, Millis now) {
  transfers_.push_back({.vm = vm, .from = fleet_.host_of(vm), .to = to, .began = now});
  const bool shared = count(transfers_.back(), +1);
  pace(transfers_.back(), now);
  repace(shared, now);
}

Transfers::Transfer Transfers::remove(VmId vm, Millis now) {
  const auto found = std::ranges::find(transfers_, vm, &Transfer::vm);
  const Transfer transfer = *found;
  transfers_.erase(found);
  repace(count(transfer, -1), now);
  return transfer;
}

bool Transfers::count(const Transfer& transfer, int change) {
  const int alone = std::max(change, 0);
  bool shared = false;
  for (const HostId host : {transfer.from, transfer.to}) {
    on_link_[host] += change;
    shared = shared || on_link_[host] > alone;
    if (!crosses_racks(transfer)) continue;
    on_uplink_[rack(host)] += change;
    shared = shared || (fleet_.spec(host).uplink_gbps && on_uplink_[rack(host)] > alone);
  }
  return shared;
}

// A change of speed leaves the same share of the move to do.
void Transfers::pace(Transfer& transfer, Millis now) const {
  double gbps = fleet_.spec(transfer.from).link_gbps;
  for (const HostId host : {transfer.from, transfer.to}) {
    const HostSpec& spec = fleet_.spec(host);
    gbps = std::min(gbps, spec.link_gbps / on_link_[host]);
    if (spec.uplink_gbps && crosses_racks(transfer))
      gbps = std::min(gbps, *spec.uplink_gbps / on_uplink_[rack(host)]);
  }
  if (gbps == transfer.gbps) return;
  const double left = transfer.gbps == 0 ? 1 : ratio(transfer.ends - now, transfer.estimate.total_ms);
  transfer.gbps = gbps;
  transfer.estimate = estimate_migration(fleet_.spec(transfer.vm), fleet_.spec(transfer.from),
                                         fleet_.spec(transfer.to), settings_, gbps);
  transfer.ends = now + std::llround(left * static_cast<double>(transfer.estimate.total_ms));
}

void Transfers::repace(bool links_shared, Millis now) {
  if (links_shared) {
    for (Transfer& transfer : transfers_) pace(transfer, now);
  }
  next_ = std::ranges::min_element(transfers_, {}, &Transfer::ends) - transfers_.begin();
}

}  // namespace berth
