#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/ids.h"

namespace berth {

using RuleId = Id<struct RuleTag>;

enum class RuleType : std::uint8_t { kApart, kTogether, kOnHosts };
enum class RuleLevel : std::uint8_t { kHost, kRack };

// Stopped VMs count as members, since they would start where they are.
struct Rule {
  std::string name;
  RuleType type = RuleType::kApart;
  std::vector<VmId> vms;      // Sorted, each once.
  std::vector<HostId> hosts;  // For on_hosts. Sorted, each once.
  RuleLevel level = RuleLevel::kHost;
  std::int64_t max = 1;  // For apart: how many may share a host or rack.
  bool soft = false;

  bool is_hard(RuleType wanted) const { return type == wanted && !soft; }
};

}  // namespace berth
