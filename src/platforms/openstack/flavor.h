// What a server's flavour asks of a host.
#pragma once

#include <map>
#include <set>
#include <string>

#include "fleet/specs.h"
#include "formats/json/value.h"

namespace berth::openstack {

struct Flavor {
  Resources size;
  VmTopology topology;
  std::set<std::string> required_traits;
  std::set<std::string> forbidden_traits;
  std::map<std::string, std::string> aggregate_specs;
  // Nova holds these against aggregates too, but they may be meant for something else.
  std::map<std::string, std::string> unscoped_specs;
  std::string obstacle;  // To live migration.
};

// From the copy inside a server, which is the one that Nova schedules it by.
Flavor read_flavor(const JsonValue& flavor);

// Whether a class of Placement's is one of counted devices, such as VGPU.
bool is_device_class(std::string_view resource_class);

}  // namespace berth::openstack
