#include "fleet/fit.h"

namespace berth {

Misfit misfit(const Fleet& fleet, VmId vm, HostId host) {
  const Resources& size = fleet.spec(vm).size;
  const Resources need = fleet.target_of(vm) == host ? Resources{} : size;
  if (fleet.state(host) != HostState::kOn) return Misfit::kHostUnavailable;
  if (size.cpus > fleet.spec(host).size.cpus) return Misfit::kWiderThanHost;
  if (need.cpus > fleet.free(host).cpus) return Misfit::kCpus;
  if (need.memory > fleet.free(host).memory) return Misfit::kMemory;
  return Misfit::kNone;
}

std::string_view describe(Misfit reason) {
  switch (reason) {
    case Misfit::kNone:
      return "has room";
    case Misfit::kHostUnavailable:
      return "is not on";
    case Misfit::kWiderThanHost:
      return "has fewer cpus than the VM";
    case Misfit::kCpus:
      return "has too few free cpus";
    case Misfit::kMemory:
      return "has too little free memory";
  }
  return {};
}

}  // namespace berth
