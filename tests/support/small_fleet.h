// Shorthand for building little fleets in tests.
#pragma once

#include <string>

#include "fleet/fleet.h"

namespace berth {

inline Resources size_of(double cpus, double gib) { return {from_cpus(cpus), from_gib(gib)}; }

// Named h0, h1 and so on.
inline IdVector<HostId, HostSpec> like_hosts(std::size_t count, Resources size = size_of(16, 64)) {
  IdVector<HostId, HostSpec> hosts;
  while (hosts.size() < count) hosts.add({.name = "h" + std::to_string(hosts.size()), .size = size});
  return hosts;
}

// Named v0, v1 and so on.
inline VmId request_vm(Fleet& fleet, Resources size, bool migratable = true) {
  return fleet.add_vm(
      {.name = "v" + std::to_string(fleet.vm_count()), .size = size, .migratable = migratable});
}

inline VmId run_vm(Fleet& fleet, std::size_t host, Resources size, bool migratable = true) {
  const VmId vm = request_vm(fleet, size, migratable);
  fleet.apply({.type = EventType::kPlace, .vm = vm, .host = HostId(host)});
  return vm;
}

}  // namespace berth
