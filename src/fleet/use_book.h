// What VMs really use, summed by host. An unknown use is never taken as zero: each sum has a
// least value, of what is known, and a most, in which such a VM uses all that it was given.
#pragma once

#include <optional>

#include "base/ids.h"
#include "fleet/specs.h"

namespace berth {

struct Snapshot;

// The share of a host's memory that must stay unused, where use is known.
inline constexpr double kMemoryMargin = 0.05;

struct VmUse {
  std::optional<MilliCpus> cpu;
  std::optional<Mebibytes> memory;
};

class UseBook {
 public:
  // Knows nothing.
  UseBook() = default;
  // Knows each VM's use. It counts towards a host once `count` says that the VM is there.
  explicit UseBook(const Snapshot& snapshot);
  // Knows the hosts, and no use yet.
  explicit UseBook(const IdVector<HostId, HostSpec>& hosts);

  bool is_open() const { return !hosts_.empty(); }
  // Only while the VM is counted on no host.
  void set(VmId vm, const VmUse& use);
  void count(VmId vm, const Resources& size, HostId host, int change);

  bool knows_any_cpu() const { return knows_any_cpu_; }
  std::optional<MilliCpus> cpu(VmId vm) const {
    return vm.index() < vms_.size() ? vms_[vm].cpu : std::nullopt;
  }
  std::optional<Mebibytes> memory(VmId vm) const {
    return vm.index() < vms_.size() ? vms_[vm].memory : std::nullopt;
  }

  MilliCpus least_cpu(HostId host) const { return hosts_.empty() ? 0 : hosts_[host].least_cpu; }
  MilliCpus most_cpu(HostId host) const { return hosts_.empty() ? 0 : hosts_[host].most_cpu; }
  bool knows_cpu(HostId host) const { return knows_any_cpu_ && hosts_[host].unknown_cpus == 0; }

  bool knows_memory(HostId host) const { return !hosts_.empty() && hosts_[host].memory_readings > 0; }
  Mebibytes least_memory(HostId host) const { return hosts_[host].least_memory; }
  // How far its used memory is known to reach into the margin.
  Mebibytes memory_excess(HostId host) const;
  // Whether the VM's resident memory fits below the margin, with no credit for page sharing.
  // True where nothing is known of either. `counted` says that the host's sums include the VM.
  bool has_real_room(HostId host, VmId vm, Mebibytes size, bool counted) const;

 private:
  struct VmReading {
    std::optional<MilliCpus> cpu;
    std::optional<Mebibytes> memory;
    HostId measured_on;  // The host whose own reading includes it.
  };
  struct HostUse {
    MilliCpus least_cpu = 0;
    MilliCpus most_cpu = 0;
    int unknown_cpus = 0;
    int memory_readings = 0;
    Mebibytes least_memory = 0;
    Mebibytes most_memory = 0;
    Mebibytes memory_limit = 0;
  };

  bool knows_any_cpu_ = false;
  IdVector<VmId, VmReading> vms_;
  IdVector<HostId, HostUse> hosts_;
};

}  // namespace berth
