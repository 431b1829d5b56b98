#include "app/serve/learning/reading.h"

namespace berth::serve {
namespace {

// The share of its size that each part uses, by the parts that are measured.
class Usage {
 public:
  void add(double size, std::optional<double> used) {
    size_ += size;
    if (!used) return;
    measured_size_ += size;
    used_ += *used;
  }

  bool known() const { return measured_size_ >= kLeastMeasuredShare * size_; }
  double share() const { return share_of(used_, measured_size_).value_or(0); }
  std::optional<double> total() const {
    return known() ? std::optional(used_ + share() * (size_ - measured_size_)) : std::nullopt;
  }

 private:
  double size_ = 0;
  double measured_size_ = 0;
  double used_ = 0;
};

IdVector<HostId, double> host_loads(const Snapshot& snapshot, double usual_share) {
  IdVector<HostId, double> loads(snapshot.hosts.size());
  for (const SnapshotVm& vm : snapshot.vms) {
    if (!vm.spec.active()) continue;
    const double used = vm.cpu_used ? to_cpus(*vm.cpu_used) : usual_share * to_cpus(vm.spec.size.cpus);
    loads[vm.host] += share_of(used, to_cpus(snapshot.hosts[vm.host].spec.size.cpus)).value_or(0);
  }
  return loads;
}

std::optional<double> memory_used(const ClusterView& view) {
  Usage memory;
  for (const HostId host : view.figures.ids()) {
    const HostFigures& figures = view.figures[host];
    if (figures.vms == 0 && !figures.memory_used) continue;
    const double size = to_gib(view.snapshot.hosts[host].spec.size.memory);
    memory.add(size, figures.memory_used ? std::optional(*figures.memory_used * size) : std::nullopt);
  }
  return memory.total();
}

std::optional<double> watts(const Snapshot& snapshot, const IdVector<HostId, double>& loads) {
  double total = 0;
  for (const HostId id : snapshot.hosts.ids()) {
    const SnapshotHost& host = snapshot.hosts[id];
    if (host.state == HostState::kOff) continue;
    // A host that does not answer may or may not draw power.
    if (host.spec.watts.empty() || host.state == HostState::kFailed) return std::nullopt;
    total += host.spec.watts_at(loads[id]);
  }
  return total;
}

}  // namespace

Reading reading_of(const ClusterView& view) {
  const Snapshot& snapshot = view.snapshot;
  Resources allocated;
  Usage cpus;
  double running = 0;
  for (const SnapshotVm& vm : snapshot.vms) {
    allocated += vm.spec.held();
    if (!vm.spec.active()) continue;
    ++running;
    cpus.add(to_cpus(vm.spec.size.cpus), vm.cpu_used ? std::optional(to_cpus(*vm.cpu_used)) : std::nullopt);
  }
  Resources on;
  double hosts_on = 0;
  double hosts_off = 0;
  for (const SnapshotHost& host : snapshot.hosts) {
    if (host.state == HostState::kOff) ++hosts_off;
    if (!is_up(host.state)) continue;
    ++hosts_on;
    on += host.spec.size;
  }

  Reading reading;
  Gauges& totals = reading.totals;
  totals[Measure::kCpusUsed].add(cpus.total());
  totals[Measure::kCpusAllocated].add(to_cpus(allocated.cpus));
  totals[Measure::kCpusOn].add(to_cpus(on.cpus));
  totals[Measure::kMemoryUsed].add(memory_used(view));
  totals[Measure::kMemoryAllocated].add(to_gib(allocated.memory));
  totals[Measure::kMemoryOn].add(to_gib(on.memory));
  totals[Measure::kVms].add(running);
  totals[Measure::kHostsOn].add(hosts_on);
  totals[Measure::kHostsOff].add(hosts_off);
  if (cpus.known()) {
    reading.host_loads = host_loads(snapshot, cpus.share());
    totals[Measure::kWatts].add(watts(snapshot, *reading.host_loads));
  }
  return reading;
}

}  // namespace berth::serve
