// What hosts and VMs are, apart from where anything runs.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/units.h"
#include "fleet/resources.h"
#include "fleet/topology.h"

namespace berth {

enum class HostState : std::uint8_t { kOn, kOff, kBooting, kMaintenance, kFailed, kShuttingDown };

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
  std::optional<Millis> given_shutdown_ms;
  Millis create_ms = 0;                        // From placing a VM to its starting work.
  Millis migration_overhead_ms = 2 * kSecond;  // The handshake and clean-up, beside the copying.
  double link_gbps = 10;
  std::optional<double> uplink_gbps;  // Of its rack, shared by the moves that enter or leave it.
  double availability = 1;            // The share of time that it works.
  std::optional<Millis> mtbf_ms;      // The mean time between its failures.
  double cost_per_hour = 0;           // Of having it on, beside its energy.
  std::vector<double> watts;          // At even steps from idle to full load. Empty when unknown.
  std::vector<std::string> tags;      // Sorted.
  bool watts_estimated = false;       // The curve is a typical one, not measured on this host.
  bool keep_on = false;
  HostTopology topology;

  Millis shutdown_ms() const { return given_shutdown_ms.value_or(boot_ms / 5); }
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
  // Why it is not migratable, where that is known: "has a local disk".
  std::string obstacle;
};

// A batch VM ends once its work is done, however long that takes. A web VM answers requests.
enum class Service : std::uint8_t { kGeneral, kBatch, kWeb };

// What is known of the work that a VM does.
struct VmProfile {
  Service service = Service::kGeneral;
  double importance = 0.5;                // From 0 to 1. Important VMs are disturbed last.
  std::optional<Millis> declared_run_ms;  // How long its owner says that it will run.
  std::optional<Millis> deadline_ms;      // For a batch VM, from its request.
  std::optional<Millis> checkpoint_ms;    // How long a checkpoint pauses it. Absent for a stateless VM.
  std::optional<double> dirty_mib_per_s;  // How fast it rewrites its memory.
  std::optional<Mebibytes> working_set;   // How much of its memory it keeps rewriting.
  std::string application;                // VMs that share one depend on each other.

  bool operator==(const VmProfile&) const = default;
};

struct VmSpec {
  std::string name;
  Resources size;
  bool migratable = true;
  VmState state = VmState::kRunning;
  Automation automation = Automation::kAuto;
  bool reserved = false;  // The platform keeps its room even while it is stopped.
  Millis last_moved = -kNever;
  std::shared_ptr<const VmNeeds> needs;            // Null for most VMs.
  std::shared_ptr<const VmProfile> given_profile;  // Null for most VMs.
  std::string display_name;

  const VmProfile& profile() const;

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
