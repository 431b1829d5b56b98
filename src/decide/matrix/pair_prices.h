// What it costs, in money, to have one VM on one host: the cells of the cost matrix.
#pragma once

#include <map>
#include <string>

#include "decide/policy.h"
#include "decide/power/recent_use.h"

namespace berth {

// Energy and fixed cost are always priced.
struct PricedParts {
  bool overheads = true;  // Creation, migration, and operations under way.
  bool service = true;    // Penalties, availability and split applications.
};

class PairPrices {
 public:
  static constexpr std::size_t kSamplesKept = 12;

  // What is priced about a VM. It is worked out once for all hosts.
  struct Column {
    VmId vm;
    Resources size;
    double cpus = 0;
    double hours = 0;  // The time that it has left, up to the horizon.
    Millis left_ms = 0;
    Millis slack_ms = kNever;  // How much longer than that it may take and still meet its deadline.
  };

  PairPrices(const Fleet& fleet, const PolicySettings& settings, PricedParts parts, const RecentUse& use);

  Column column(VmId vm, Millis left_ms, Millis age_ms) const;
  // Infinite is left to the caller, which knows where the VM fits.
  double price(const Column& column, HostId host) const;
  // What an hour of the VM's not running costs.
  double outage_price(VmId vm) const;

  // Brings a host's row up to date with the fleet.
  void recount(HostId host);
  // For a move that the fleet does not show as under way.
  void add_operation(HostId host, int change) { rows_[host].planned += change; }
  void forget_planned_operations();

 private:
  struct Row {
    double cpus = 0;
    double size = 0;  // Its VMs' allocations, as shares of the host.
    int web_vms = 0;
    int other_vms = 0;
    int operations = 0;
    int planned = 0;
    std::map<std::string, int> applications;
  };
  struct Company {
    double cpus = 0;
    int web_vms = 0;
    int other_vms = 0;
  };

  double load_of(VmId vm) const;
  double size_on(VmId vm, HostId host) const;
  double energy_per_hour(const Column& column, HostId host, double other_cpus, double other_size) const;
  double strain_per_hour(const Company& company, HostId host) const;
  double service_price(const Column& column, HostId host, const Company& others, bool resident) const;
  double overhead_price(const Column& column, HostId host) const;

  const Fleet& fleet_;
  const PolicySettings& settings_;
  PricedParts parts_;
  const RecentUse& use_;
  IdVector<HostId, Row> rows_;
};

}  // namespace berth
