// What hosts and VMs are, apart from where anything runs.
#pragma once

#include <string>
#include <vector>

#include "base/units.h"
#include "fleet/resources.h"

namespace berth {

struct HostSpec {
  std::string name;
  std::string rack;  // Empty when unknown.
  Resources size;
  Mebibytes reserved_memory = 0;
  double cpu_overcommit = 1;
  double memory_overcommit = 1;
  Millis boot_ms = 300 * kSecond;
  double link_gbps = 10;
  std::vector<double> watts;  // At even steps from idle to full load. Empty when unknown.

  // What VMs may be allocated in total.
  Resources allocatable() const;
  // The power drawn at a share of full load, capped at full. Needs `watts`.
  double watts_at(double load) const;
};

struct VmSpec {
  std::string name;
  Resources size;
  bool migratable = true;
};

}  // namespace berth
