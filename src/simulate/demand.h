// The CPU that VMs really demand now, and the memory that they use, summed by host. A migrating VM loads its
// source. Policies never see this: they get each sample once its step has ended.
#pragma once

#include <cstdint>
#include <vector>

#include "fleet/fleet.h"

namespace berth {

class Demand {
 public:
  // Without samples of use, a VM demands all of its cpus.
  Demand(const Fleet& fleet, bool has_usage);

  // Call before the fleet applies the event.
  void observe(const Event& event);
  // The VM need not have arrived yet.
  void set(VmId vm, MilliCpus size, float percent);
  void set_memory(VmId vm, Mebibytes used);

  double cpus(HostId host) const { return ratio(hosts_[host].demand, kCpu * kMicroPerMilli); }
  // Over its cpus, so above 1 when it is overloaded.
  double load(HostId host) const {
    return ratio(hosts_[host].demand, fleet_.spec(host).size.cpus * kMicroPerMilli);
  }

  // By what is known of its VMs' use.
  bool is_out_of_memory(HostId host) const {
    return hosts_[host].memory > fleet_.spec(host).size.memory - fleet_.spec(host).reserved_memory;
  }

  // Visits the hosts whose demand or state has changed since the last call.
  template <typename Visit>
  void take_changes(const Visit& visit) {
    for (const HostId host : changed_) {
      hosts_[host].changed = false;
      visit(host);
    }
    changed_.clear();
  }

 private:
  using MicroCpus = std::int64_t;
  static constexpr MicroCpus kMicroPerMilli = 1000;

  struct Use {
    MicroCpus demand = 0;
    Mebibytes memory = 0;
  };
  struct Host : Use {
    bool changed = false;
  };

  void add(HostId host, const Use& use, int sign);
  void replace(VmId vm, const Use& use);

  const Fleet& fleet_;
  bool has_usage_;
  IdVector<HostId, Host> hosts_;
  IdVector<VmId, Use> vms_;
  std::vector<HostId> changed_;
};

}  // namespace berth
