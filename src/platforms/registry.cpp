#include "platforms/registry.h"

#include <vector>

namespace berth {

std::span<const PlatformInfo> platforms() {
  static const std::vector<PlatformInfo> all{libvirt_platform(), openstack_platform(), proxmox_platform()};
  return all;
}

}  // namespace berth
