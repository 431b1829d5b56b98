// A trace in the order in which a replay reveals it. VMs and categories are numbered by arrival,
// so that no number depends on the future. Immutable, and shared by parallel replays.
#pragma once

#include <span>
#include <vector>

#include "fleet/history.h"
#include "formats/trace/trace.h"

namespace berth {

inline bool has_power_curves(const Trace& trace) {
  return !trace.hosts.empty() && !trace.hosts.front().watts.empty();
}
inline bool has_load(const Trace& trace) { return has_power_curves(trace) || !trace.usage.times.empty(); }

class Schedule {
 public:
  // The trace must outlive it.
  explicit Schedule(const Trace& trace);

  const Trace& trace() const { return trace_; }

  std::size_t vm_count() const { return rows_.size(); }
  IdRange<VmId> vms() const { return rows_.ids(); }
  // The already-running VMs have the lowest ids.
  std::size_t standing_count() const { return standing_count_; }
  const TraceVm& vm(VmId vm) const { return trace_.vms[rows_[vm]]; }
  VmId vm_in_row(std::size_t row) const { return ids_[row]; }

  Millis start(VmId id) const { return vm(id).start.value_or(trace_.begin); }
  Millis end(VmId id) const { return vm(id).end.value_or(kNever); }
  // How long it runs within the trace.
  Millis time_seen(VmId id) const { return vm(id).end.value_or(trace_.finish) - start(id); }

  // The VMs that end, in order of their ends.
  std::span<const VmId> exits() const { return exits_; }

  History empty_history() const { return {trace_.traits.size(), tenant_trait_}; }
  std::span<const Trait> traits(VmId vm) const {
    return std::span(traits_).subspan(vm.index() * trace_.traits.size(), trace_.traits.size());
  }

 private:
  void number_categories();

  const Trace& trace_;
  IdVector<VmId, std::uint32_t> rows_;
  std::vector<VmId> ids_;
  std::size_t standing_count_ = 0;
  std::vector<VmId> exits_;
  std::vector<Trait> traits_;
  std::optional<std::size_t> tenant_trait_;
};

}  // namespace berth
