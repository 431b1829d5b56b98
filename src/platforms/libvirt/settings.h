// The [libvirt] table of berth.toml.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "control/recovery.h"
#include "formats/json/value.h"

namespace berth::libvirt {

struct HostSettings {
  std::string id;
  std::string uri;
  std::string peer_uri;              // How other hosts' daemons reach it.
  std::string migration_uri;         // Where memory is sent. Empty leaves that to its daemon.
  std::vector<std::string> bridges;  // Beside those that libvirt can list.
};

struct Settings {
  std::vector<HostSettings> hosts;        // In order of id.
  std::vector<std::string> shared_paths;  // The operator's word that every host sees the same files there.
  Millis timeout_ms = 15 * kSecond;
  Millis checkpoint_timeout_ms = 10 * kMinute;
  bool measure_dirty_rate = true;
  bool auto_converge = true;
  bool unsafe_migration = false;
  std::int64_t bandwidth_mib_per_s = 0;  // 0 for no cap.
  GuardSettings guard;
};

Settings read_settings(const JsonValue& table);

std::string starter_table(std::span<const std::string> uris);

// The machine that a URI names. Empty for the local one.
std::string uri_host(std::string_view uri);

}  // namespace berth::libvirt
