// A history of VM requests, with the true end times. Policies never see this type.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/ids.h"
#include "base/units.h"
#include "fleet/rule.h"
#include "fleet/specs.h"

namespace berth {

struct TraceCampaign;

struct TraceVm {
  VmSpec spec;
  std::optional<Millis> start;  // Absent when already running, at an unknown age.
  std::optional<Millis> end;    // Absent when still running as the trace ends.
  HostId host;                  // Where an already-running VM starts, if given.
};

// A column of vms.csv that is known when the VM is requested, such as its tenant or image.
struct TraitColumn {
  static constexpr std::uint32_t kEmptyCell = std::numeric_limits<std::uint32_t>::max();

  std::string name;                  // In lower case.
  std::vector<std::string> values;   // Each distinct value, once.
  std::vector<float> numbers;        // Each of `values` as a number, or NaN if it is not one.
  std::vector<std::uint32_t> cells;  // For each VM, an index into `values`, or kEmptyCell.
};

// cpu.csv. A row holds until the next, and the last one until `end`.
struct UsageTable {
  std::vector<Millis> times;       // Rising; empty when the trace has no usage.
  Millis end = 0;                  // One step after the last row.
  std::vector<std::uint32_t> vms;  // For each column, an index into Trace::vms.
  // Row by row. An empty cell has the column's last value, or NaN before its first.
  std::vector<float> percents;
  std::vector<float> memory_gib;  // Used memory, laid out in the same way. Empty when never given.
};

// A row of failures.csv.
struct HostFailure {
  HostId host;
  Millis start = 0;
  std::optional<Millis> end;  // When it is repaired. Absent if it never is.
  Millis warning_ms = 0;      // How long before `start` it reports that it is failing.
};

// A row of placements.csv: where a VM really was. It may cover a single instant.
struct Placement {
  std::uint32_t vm = 0;  // An index into Trace::vms.
  Millis start = 0;
  Millis end = 0;
  HostId host;

  bool operator==(const Placement&) const = default;
};

// A failed host did not answer, which does not tell whether it drew power.
enum class RecordedState : std::uint8_t { kOn, kOff, kFailed, kUnknown };

// A row of host_states.csv.
struct HostPeriod {
  HostId host;
  Millis start = 0;
  Millis end = 0;
  RecordedState state = RecordedState::kOn;

  bool operator==(const HostPeriod&) const = default;
};

struct Trace {
  IdVector<HostId, HostSpec> hosts;
  std::vector<TraceVm> vms;         // In file order.
  std::vector<TraitColumn> traits;  // In file order, then those of profiles. "tenant" may be one.
  UsageTable usage;
  std::vector<HostFailure> failures;  // By start. Those of one host, with their warnings, do not overlap.
  Millis begin = 0;                   // The earliest and latest times in the files.
  Millis finish = 0;
  bool dated = false;      // The times were written as dates, so reports should show dates.
  bool synthetic = false;  // Generated, and to be labelled so.

  std::vector<Rule> rules;  // Their VM ids are indexes into `vms`.
  // What the fleet really did, of which policies get only the start. By subject and time, without overlaps.
  std::vector<Placement> placements;
  std::vector<HostPeriod> host_periods;
  bool survivors_only = false;       // It lacks VMs that were deleted unseen, and is to be labelled so.
  std::vector<std::string> caveats;  // Sentences that reports repeat.

  std::shared_ptr<const TraceCampaign> campaign;  // Null for a trace without upgrades.
};

}  // namespace berth
