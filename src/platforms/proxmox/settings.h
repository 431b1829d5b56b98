// The [proxmox] table of berth.toml.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "platforms/connection.h"

namespace berth::proxmox {

struct Address {
  std::string url;  // Without /api2/json.
  HttpSettings http;
};

// The costly moves that the operator has agreed to.
struct Consent {
  bool restart_containers = false;
  bool copy_local_disks = false;
  // A cold move: the guest is judged as stopped, and gets the target's mapped devices.
  bool stop_first = false;
};

struct Settings {
  std::vector<Address> addresses;
  std::string token_id;
  std::string token_secret;
  Consent consent;
};

Settings read_settings(const JsonValue& value, const ConfigPlace& place);

std::string starter_table(std::span<const std::string> addresses);

}  // namespace berth::proxmox
