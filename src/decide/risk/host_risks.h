// Each host's chance of being overloaded, over the outlook's cases, and what that is worth in watts.
#pragma once

#include <vector>

#include "decide/risk/outlook.h"

namespace berth {

class HostRisks {
 public:
  HostRisks(const Fleet& fleet, const VmLevels& levels, const Outlook& outlook, double watts_per_cpu);

  // Counts the VMs whose destination is the host.
  void recount(HostId host);
  void move(VmId vm, HostId from, HostId to);

  double level(HostId host) const { return hosts_[host].level; }
  double level_of(VmId vm) const { return levels_.of(vm).level; }
  double chance(HostId host) const { return hosts_[host].chance; }

  double cost(HostId host) const { return price(host) * hosts_[host].risk; }
  double cost_of_adding(VmId vm, HostId host) const {
    return price(host) * (judge(host, vm, +1).risk - hosts_[host].risk);
  }
  double gain_of_removing(VmId vm, HostId host) const {
    return price(host) * (hosts_[host].risk - judge(host, vm, -1).risk);
  }

 private:
  struct Verdict {
    float chance = 0;
    float risk = 0;  // The chance, and more for a host that is far over, so that every step back counts.
  };
  struct Host {
    MilliCpus allocated = 0;
    double level = 0;
    double variance = 0;
    double steady_level = 0;     // Of the VMs that have no moments.
    std::vector<float> moments;  // Of the rest. Empty when there are none.
    float chance = 0;
    float risk = 0;
  };

  double price(HostId host) const;
  void add(VmId vm, Host& host, float sign) const;
  void settle(HostId host);
  // With the VM added or removed, if there is one.
  Verdict judge(HostId host, VmId vm, float sign) const;

  const Fleet& fleet_;
  const VmLevels& levels_;
  const Outlook& outlook_;
  double watts_per_cpu_;
  IdVector<HostId, Host> hosts_;
};

}  // namespace berth
