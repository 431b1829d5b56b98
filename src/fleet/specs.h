// What hosts and VMs are, apart from where anything runs.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/units.h"
#include "fleet/resources.h"
#include "fleet/topology.h"

namespace berth {

enum class HostState : std::uint8_t { kOn, kOff, kBooting, kMaintenance, kFailed };

// Whether VMs can run on it, and migrate from it.
inline bool is_up(HostState state) { return state == HostState::kOn || state == HostState::kMaintenance; }

struct HostSpec {
  std::string name;
  std::string rack;  // Empty when unknown.
  Resources size;
  Mebibytes reserved_memory = 0;
  double cpu_overcommit = 1;
  double memory_overcommit = 1;
  Millis boot_ms = 300 * kSecond;
  double link_gbps = 10;
  std::vector<double> watts;      // At even steps from idle to full load. Empty when unknown.
  std::vector<std::string> tags;  // Sorted.
  bool keep_on = false;
  HostTopology topology;

  // What VMs may be allocated in total.
  Resources allocatable() const;
  // The power drawn at a share of full load, capped at full. Needs `watts`.
  double watts_at(double load) const;
};

enum class VmState : std::uint8_t { kRunning, kPaused, kStopped, kTemplate };

// Whether Berth may move a VM by itself, only with a person's approval, or not at all.
enum class Automation : std::uint8_t { kAuto, kAdvise, kForbidden };

// What a VM asks of a host beyond cpus and memory.
struct VmNeeds {
  std::vector<std::string> tags;  // Sorted.
  VmTopology topology;
};

struct VmSpec {
  std::string name;
  Resources size;
  bool migratable = true;
  VmState state = VmState::kRunning;
  Automation automation = Automation::kAuto;
  bool reserved = false;  // The platform keeps its room even while it is stopped.
  Millis last_moved = -kNever;
  std::shared_ptr<const VmNeeds> needs;  // Null for most VMs.
  std::string display_name;

  // "101 (mail)", where people know it by another name than its id.
  std::string label() const {
    return display_name.empty() || display_name == name ? name : name + " (" + display_name + ")";
  }

  bool active() const { return state == VmState::kRunning || state == VmState::kPaused; }
  bool holds_room() const { return active() || reserved; }
  // What it takes from its host.
  Resources held() const { return holds_room() ? size : Resources{}; }
};

}  // namespace berth
