// Keeps an upgrade from taking a host down that Ceph cannot do without.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "control/upgrade/parts.h"

namespace berth {

struct CephGateSettings {
  std::string name = "ceph";
  std::vector<std::string> command{"ceph"};
  std::set<std::string> tolerated;           // Health checks, such as MON_DISK_LOW. Never errors.
  std::map<std::string, std::string> names;  // What Ceph calls a host, if not its id or the id's first part.
  Millis timeout_ms = 0;
  Millis call_timeout_ms = kMinute;
};

std::shared_ptr<Gate> ceph_gate(CephGateSettings settings);

}  // namespace berth
