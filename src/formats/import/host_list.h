// Makes up hosts for a trace that was published without any.
#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "fleet/specs.h"
#include "formats/import/import.h"
#include "formats/trace/trace.h"

namespace berth {

// What a trace's VMs need, gathered one VM at a time in any order.
class HostDemand {
 public:
  void add(const TraceVm& vm);

  // Each of these takes each resource separately.
  Resources largest_vm() const { return largest_vm_; }
  Resources peak();

 private:
  struct Change {
    Millis time;
    Resources amount;
  };

  std::deque<Change> changes_;  // A vector would hold two copies while it grew.
  Resources largest_vm_;
};

// The hosts that a format assumes.
struct HostModel {
  std::vector<HostSpec> kinds;       // Unnamed, and used in turn.
  std::optional<std::size_t> count;  // Absent to size the list from peak demand.
};

// A model with one kind of host and otherwise default settings.
HostModel plain_hosts(Resources size);

std::string host_name(HostId host);

// Applies the request's overrides, and adds to `assumptions` what it chose.
std::vector<HostSpec> make_hosts(HostModel model, const ImportRequest& request, HostDemand& demand,
                                 std::vector<std::string>& assumptions);

}  // namespace berth
