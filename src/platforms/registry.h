// Every platform, by the name of its table in berth.toml.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "control/cluster.h"
#include "platforms/connection.h"

namespace berth {

struct PlatformInfo {
  std::string_view name;
  // Reads its table, and throws an InputError for a bad one. Nothing is contacted until first use.
  Cluster (*connect)(const JsonValue& table, const ConfigPlace& place) = nullptr;
  // Its table for `berth init`, with a comment for every key. `addresses` are what the operator gave:
  // a URL, a cloud's name, or one URI per host. Without any it is an example.
  std::string (*starter_table)(std::span<const std::string> addresses) = nullptr;
};

// Each is defined in its own folder.
PlatformInfo libvirt_platform();
PlatformInfo openstack_platform();
PlatformInfo proxmox_platform();

std::span<const PlatformInfo> platforms();

}  // namespace berth
