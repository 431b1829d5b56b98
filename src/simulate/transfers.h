// The migrations in flight. Those that cross one link, a host's or a rack's, share it equally.
#pragma once

#include <vector>

#include "fleet/fleet.h"
#include "predict/migration.h"

namespace berth {

class Transfers {
 public:
  struct Transfer {
    VmId vm;
    HostId from;
    HostId to;
    Millis began = 0;
    Millis ends = 0;
    double gbps = 0;
    MigrationEstimate estimate;  // At that speed throughout.

    bool in_post_copy(Millis now) const {
      return estimate.post_copy_ms > 0 && now >= ends - estimate.post_copy_ms;
    }
  };

  Transfers(const Fleet& fleet, const MigrationSettings& settings);

  void start(VmId vm, HostId to, Millis now);
  // Whether it has arrived or not.
  Transfer remove(VmId vm, Millis now);

  // In the order in which they began.
  const std::vector<Transfer>& all() const { return transfers_; }
  // The one that arrives first, or null.
  const Transfer* next() const { return transfers_.empty() ? nullptr : &transfers_[next_]; }

 private:
  Domain rack(HostId host) const { return fleet_.rules().rack(host); }
  bool crosses_racks(const Transfer& transfer) const { return rack(transfer.from) != rack(transfer.to); }
  // Returns whether any other transfer uses one of its links.
  bool count(const Transfer& transfer, int change);
  void pace(Transfer& transfer, Millis now) const;
  void repace(bool links_shared, Millis now);

  const Fleet& fleet_;
  MigrationSettings settings_;
  IdVector<HostId, int> on_link_;
  IdVector<Domain, int> on_uplink_;
  std::vector<Transfer> transfers_;
  std::size_t next_ = 0;
};

}  // namespace berth
