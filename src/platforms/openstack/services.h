// Nova's services, and the hypervisors that the compute ones run.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "platforms/openstack/session.h"

namespace berth::openstack {

inline constexpr const char* kComputeBinary = "nova-compute";

struct Service {
  std::string id;
  std::string binary;
  std::string host;
  std::string zone;
  bool up = false;
  bool forced_down = false;
  bool disabled = false;
  std::string disabled_reason;
};

// In order of host. A cell that is down is a RemoteError: this is the one list that always shows it,
// while paged lists silently leave the cell out.
std::vector<Service> read_services(Session& session, const HttpFields& filters);

struct Hypervisor {
  std::string id;  // Also that of its provider in Placement.
  std::string type;
};

// By the host of their service.
using Hypervisors = std::map<std::string, std::vector<Hypervisor>>;

Hypervisors read_hypervisors(Session& session);

}  // namespace berth::openstack
